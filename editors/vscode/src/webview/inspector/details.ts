import type { ChecksumView } from "../../shared/protocol";
import { fillIfChanged, h } from "../dom";
import { call, session } from "../host";
import { paneRefresher, type Pane } from "./pane";

type Fact = [label: string, value: string | number | null | undefined];

/** The checksums at the playhead, and what is in the file. */
export function detailsPane(): Pane {
  const atStep = h("div");
  const ofFile = h("div");
  const section = (element: HTMLElement, title: string, facts: Fact[]) =>
    fillIfChanged(element, [title, facts], () => [
      h("h2", {}, title),
      h("dl", {}, ...facts.flatMap(([label, value]) => (value === undefined || value === null || value === "" ? [] : [h("dt", {}, label), h("dd", {}, String(value))]))),
    ]);

  const refresher = paneRefresher(
    async (signal) => {
      section(ofFile, "Recording", fileFacts());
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
    ["Steps", `${info.firstStep} to ${info.lastStep}${info.ended ? "" : ", not ended"}`],
    ["Time step", `${info.fixedDeltaTime} s`],
    ["Seed", info.seed],
    ["Frames", info.frames],
    ["Inputs", info.inputs],
    ["Checksums", info.checksums],
    ["Keyframes", info.keyframes],
    ["States", info.states],
    ["Marks", info.marks],
    ...info.warnings.map((warning): Fact => ["Warning", warning]),
  ];
}
