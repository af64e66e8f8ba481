import type { LogLine } from "../../shared/protocol";
import { h, setText } from "../dom";
import { call, remembered, session } from "../host";
import { paneRefresher, type Pane } from "./pane";

/** The last lines that the target printed. Two copies of it run, and each would repeat the other. */
export function logPane(): Pane {
  const source = remembered("logSource", "run");
  const choice = h(
    "select",
    { "aria-label": "Process whose output is shown" },
    h("option", { value: "run" }, "The straight run"),
    h("option", { value: "playhead" }, "The run at the playhead"),
  );
  const note = h("p.note");
  const text = h("pre.log", { role: "log", "aria-live": "off", "aria-label": "Target log", tabindex: 0 });
  const element = h("div.pane", {}, h("div.filter", {}, choice), note, text);
  let printings = 0;
  let fetched: string | undefined;

  const refresher = paneRefresher(
    async (signal) => {
      const wanted = `${session.state.epoch} ${source.value} ${printings}`;
      if (fetched === wanted) return;
      const { lines: all } = await call("replay/log", {}, { signal });
      fetched = wanted;
      const lines = all.filter((line) => line.source === source.value);
      const atEnd = text.scrollTop + text.clientHeight >= text.scrollHeight - 4;
      setText(text, lines.map((line) => line.text).join("\n"));
      setText(note, lines.length > 0 ? "" : describeSilence(all));
      if (atEnd) text.scrollTop = text.scrollHeight;
    },
    (message) => setText(note, message),
  );
  choice.value = source.value;
  choice.addEventListener("change", () => {
    source.value = choice.value;
    refresher.request();
  });
  session.logged.on(() => {
    printings++;
    if (!element.hidden) refresher.request();
  });
  return { element, refresh: () => refresher.request() };
}

/** The daemon keeps only the last lines of both copies together, so one can push the other's out. */
function describeSilence([first]: LogLine[]): string {
  const hasLostLines = first !== undefined && first.number > 1;
  return hasLostLines ? "Only the latest lines are kept, and none is from this run." : "This run has printed nothing.";
}
