import type { ChecksumView } from "../../shared/protocol";
import { fillIfChanged, h } from "../dom";
import { call, session } from "../host";
import { factSection, type Fact } from "./facts";
import { paneRefresher, type Pane } from "./pane";

/** The checksums at the playhead, and what is in the file. */
export function detailsPane(): Pane {
  const atStep = h("div");
  const ofFile = h("div");
  const section = (element: HTMLElement, ...content: Parameters<typeof factSection>) => fillIfChanged(element, content, () => [factSection(...content)]);

  const refresher = paneRefresher(
    async (signal) => {
      section(ofFile, "Recording", fileFacts(), session.state.info?.warnings);
      const view = await call("replay/checksum", {}, { signal });
      section(atStep, `Checksums of step ${view.step}`, checksumFacts(view));
    },
    (message) => section(atStep, "Checksums", [["Error", message]]),
  );
  return { element: h("div.pane.facts", { tabindex: 0 }, atStep, ofFile), refresh: () => refresher.request() };
}

function checksumFacts({ recorded, checksum, parts = {} }: ChecksumView): Fact[] {
  return [["Recorded", recorded ?? "none"], ["Target", checksum], ...Object.entries(parts).map(([name, part]): Fact => [`Target, ${name}`, part])];
}

function fileFacts(): Fact[] {
  const { info, status } = session.state;
  if (!info) return [];
  return [
    ["Format", info.format],
    ["Recorded on", `${info.target.name} ${info.target.version}`.trim()],
    ["Run on", status?.target?.label],
    ["Scene", status?.target?.capabilities.draw === false ? "None. Give the target a draw method to see the run." : undefined],
    ["Steps", `${info.firstStep} to ${info.lastStep}${info.ended ? "" : ", not ended"}`],
    ["Time step", `${info.fixedDeltaTime} s`],
    ["Seed", info.seed],
    ["Frames", info.frames],
    ["Inputs", info.inputs],
    ["Checksums", info.checksums],
    ["Keyframes", info.keyframes],
    ["States", info.states],
    ["Marks", info.marks],
  ];
}
