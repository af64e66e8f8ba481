import { causeTitles, describeCoverage, reportHeadline } from "../../shared/doctor";
import type { DoctorState, Report } from "../../shared/messages";
import { explain, plural, sentence } from "../../shared/wording";
import { fillIfChanged, h, icon, iconButton, setText, textButton, type Child } from "../dom";
import { act, call, session } from "../host";
import { sideBadge } from "../side";
import { seek } from "../transport/playback";
import type { Pane } from "./pane";
import { fieldValues } from "./readings";

type Finding = Report["findings"][number];
type Experiment = Report["experiments"][number];

const introduction =
  "The doctor runs your game in many ways that should all give the same run, " +
  "and names the cause where one does not.";
const mostFields = 5;
const resultIcons = { passed: "pass", failed: "error", skipped: "debug-step-over" };

/** The doctor's report. */
export function doctorPane(): Pane {
  const progress = h("span.ellipsis");
  const standing = h("div.standing", { role: "status" });
  const body = h("div.report");

  function refresh(): void {
    const { doctor = { running: false }, status, check } = session.state;
    const diverged = check.verdict?.outcome === "diverged";
    const { report, outdated, running, cancelled, problem } = doctor;
    setText(progress, sentence(doctor.progress ?? "running experiments…"));
    const model = [running, cancelled, problem, outdated, !report, !status?.target];
    fillIfChanged(standing, model, () => describe(doctor, progress));
    fillIfChanged(body, [report, diverged], () => (report ? reportContent(report, diverged) : []));
    body.classList.toggle("outdated", running || outdated === true);
  }
  session.changed.on(refresh);
  return { element: h("div.pane.doctor", { tabindex: 0 }, standing, body), refresh };
}

function describe({ running, cancelled, problem, outdated, report }: DoctorState, progress: HTMLElement): Child[] {
  if (running) {
    const cancel = textButton("Cancel", () => act("cancelDoctor"), "link");
    return [h("p.busy", {}, icon("loading"), progress, cancel)];
  }
  const hasTarget = session.status?.target !== undefined;
  const note = (name: string, text: string) => h("p", {}, icon(name), h("span", {}, text));
  const notes = [
    problem && note("error", `The doctor could not finish. ${explain(problem, session.state.trusted)}`),
    cancelled && note("circle-slash", "The doctor was cancelled."),
    outdated && note("history", "Out of date: the recording or its target has changed since this report."),
    !hasTarget && note("info", "The doctor runs experiments on your game, so it needs a target."),
  ].filter(Boolean);
  if (notes.length === 0 && report) return [];
  if (notes.length === 0) notes.push(h("p", {}, introduction));
  return [...notes, hasTarget && textButton("Run the Doctor", () => act("runDoctor"), "primary")];
}

function reportContent(report: Report, diverged: boolean): Child[] {
  const again = iconButton("refresh", "Run the Doctor Again", () => act("runDoctor"));
  return [
    h("div.heading", {}, h("h2", {}, reportHeadline(report, diverged)), again),
    h("p.coverage", {}, describeCoverage(report)),
    ...report.findings.map(findingCard),
    h("h2", {}, "Experiments"),
    h("ul.experiments", {}, ...report.experiments.map(experimentRow)),
  ];
}

function jump(label: string, step: number): HTMLElement {
  return textButton(`${label} ${step}`, () => seek(step), "link");
}

function findingCard(finding: Finding): HTMLElement {
  const { cause, step, snapshotStep, evidence, meaning, hints, reproduce } = finding;
  const toSnapshot = snapshotStep !== undefined && jump("Snapshot at", snapshotStep);
  const copy = iconButton("copy", "Copy the Command", () => {
    void call("editor/copy", { text: reproduce }).then(() => copy.replaceChildren(icon("check")));
  });
  copy.addEventListener("blur", () => copy.replaceChildren(icon("copy")));
  return h(
    "article.finding",
    {},
    h("h3", {}, causeTitles[cause]),
    h("div.where", {}, h("code", {}, cause), jump("Go to step", step), toSnapshot),
    h("p.evidence", {}, sentence(evidence)),
    h("p.meaning", {}, sentence(meaning)),
    ...(hints ?? []).map((hint) => h("p.hint", {}, icon("lightbulb"), h("span", {}, sentence(hint)))),
    ...findingFields(finding),
    h("div.command", {}, h("code", {}, reproduce), copy),
  );
}

function findingFields({ fields, fieldCount, fieldsStep }: Finding): Child[] {
  const shown = fields.slice(0, mostFields);
  if (shown.length === 0 || fieldsStep === null) return [];
  const count = `${shown.length < fieldCount ? `The first ${shown.length} of ` : ""}${plural(fieldCount, "field")}`;
  return [
    h("p.coverage", {}, `${count} at `, jump("step", fieldsStep), "."),
    h("p.key.coverage", {}, sideBadge("a"), "the straight run or the recording"),
    h("p.key.coverage", {}, sideBadge("b"), "the experiment"),
    h("div", {}, ...shown.map((field) => h("div.field", {}, ...fieldValues(field, false)))),
  ];
}

function experimentRow({ name, result, detail }: Experiment): HTMLElement {
  const words = h("div", {}, h("code", {}, name), ` ${result}`, h("p", {}, sentence(detail)));
  return h("li", { "data-result": result }, icon(resultIcons[result]), words);
}
