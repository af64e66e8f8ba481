import { isHarmless, type EditorProblem } from "../shared/failure";
import { asProblems, buttonsFor, setsLogOption, type Button } from "../shared/remedies";
import { explain } from "../shared/wording";
import { fillIfChanged, h, icon, textButton } from "./dom";
import { act, session } from "./host";

interface Notice {
  title: string;
  problem: EditorProblem;
}

const noTargetTitles: Partial<Record<EditorProblem["kind"], string>> = {
  noTarget: "This recording has no target",
  log: "This is a log or a dump",
  untrusted: "The target is not run without trust",
  version: "The target is of another version",
  config: "replayd.json cannot be read",
  build: "The build failed",
};

function notices(): Notice[] {
  const { failure, status, check, name, info, comparedWith } = session.state;
  const notes = [
    ...asProblems(check.verdict?.notes, check.verdict?.details),
    ...asProblems(info?.warnings, info?.warningDetails),
  ];
  const isComparedLog = info?.log && (comparedWith !== undefined || check.running || check.verdict);
  const noTarget = isComparedLog ? undefined : status?.noTarget;
  const whyStale = status?.stale?.kind === "build" ? "The build failed" : "The changed target cannot be used";
  const candidates: [string, EditorProblem | undefined][] = [
    [failure?.kind === "daemon" ? "The replayd daemon is not running" : `${name} cannot be opened`, failure],
    ["The file cannot be read now, so this is its last good version", status?.fileProblem],
    [noTargetTitles[noTarget?.kind ?? "target"] ?? "The target cannot be used", noTarget],
    ["A log can be read in more than one way", notes.find(({ remedy }) => setsLogOption(remedy))],
    [`${whyStale}, so the scene and the state are of the old code`, status?.stale],
    ["Playing stopped", status?.stopped],
    ["The check failed", check.problem],
  ];
  const found = candidates.flatMap(([title, problem]) => (problem ? [{ title, problem }] : []));
  return found.filter(
    ({ problem }, index) => found.findIndex((other) => other.problem.message === problem.message) === index,
  );
}

/** Whatever stands in the user's way, each with its cause and its remedies. */
export function problemBanners(showTargetLog: () => void): HTMLElement {
  const element = h("div.banners");
  const apply = ({ action }: Button, problem: EditorProblem) =>
    action === "showTargetLog" ? showTargetLog() : act(action, problem);

  function banner({ title, problem }: Notice): HTMLElement {
    const { trusted, failure } = session.state;
    const severity = isHarmless(problem) ? "info" : failure ? "error" : "warning";
    const [cause = "", ...output] = explain(problem, trusted).split("\n");
    const buttons = buttonsFor(problem, trusted).map((button, index) => {
      const style = index === 0 ? "primary" : "secondary";
      return textButton(button.label, () => apply(button, problem), style);
    });
    return h(
      `div.banner.${severity}`,
      { role: severity === "info" ? "note" : "alert" },
      icon(problem.kind === "untrusted" ? "shield" : severity),
      h(
        "div.words",
        {},
        h("strong", {}, title),
        h("p", {}, cause),
        output.length > 0 && h("pre", { tabindex: 0 }, output.join("\n")),
      ),
      h("div.remedies", {}, ...buttons),
    );
  }

  const render = () => {
    const found = notices();
    fillIfChanged(element, [found, session.state.trusted], () => found.map(banner));
  };
  session.changed.on(render);
  session.moved.on(render);
  return element;
}
