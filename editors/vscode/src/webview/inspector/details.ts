import type { ChecksumView, HostInfo, SideChecksums, StepChecksums } from "../../shared/protocol";
import { fillIfChanged, h, setAttributes, type Child } from "../dom";
import { call, session } from "../host";
import { factSection, fileInfos, type Fact, type FactValue } from "./facts";
import { paneRefresher, type Pane } from "./pane";
import { differsMark, marked, reading } from "./readings";
import { chosenSides, comparedSides, SidePicker, type Shown } from "./sidePicker";

/** One side's values, by label. */
type Values = Map<string, FactValue>;

/** The checksums at the playhead, and what is in the files. */
export function detailsPane(): Pane {
  const picker = new SidePicker();
  const atStep = h("div");
  const ofFiles = h("div");
  const ofTarget = h("div");
  const element = h("div.pane.facts", { tabindex: 0 }, picker.element, atStep, ofFiles, ofTarget);

  function showAlone(): void {
    const { name, info } = session.state;
    picker.showAlone(name);
    fillIfChanged(ofFiles, info, () => [info && factSection("Recording", [...fileValues(info)], info.warnings)]);
  }

  async function fetchAlone(signal: AbortSignal): Promise<void> {
    showAlone();
    const view = await call("replay/checksum", {}, { signal });
    fillIfChanged(atStep, view, () => [factSection(`Checksums of step ${view.step}`, playheadFacts(view))]);
    setAttributes(element, { "data-step": view.step });
  }

  async function fetchSides(step: number, sideFiles: number[], signal: AbortSignal): Promise<void> {
    const shown = chosenSides() ?? "both";
    const files = await fileInfos(signal);
    const checksums = await call("replay/diffChecksums", { step }, { signal });
    const [a, b] = checksums.pair?.map((index) => checksums.sides[index]) ?? [];
    const [infoA, infoB] = sideFiles.map((file) => files[file]?.info);
    if (!a || !b || !infoA || !infoB) return fetchAlone(signal);
    picker.show([a, b], shown);
    fillIfChanged(atStep, [checksums, shown], () => {
      const facts = [...pairedFacts(checksumValues(a), checksumValues(b), shown), ...furtherSides(checksums)];
      return [factSection(`Checksums of step ${step}`, facts)];
    });
    fillIfChanged(ofFiles, [infoA, infoB, shown], () => [filesSection(infoA, infoB, shown)]);
    setAttributes(element, { "data-step": step });
  }

  const refresher = paneRefresher(
    async (signal) => {
      const { status, sideFiles } = session.state;
      const facts = targetFacts();
      fillIfChanged(ofTarget, facts, () => [facts.length > 0 && factSection("Playhead", facts)]);
      if (status && sideFiles && comparedSides()) await fetchSides(status.step, sideFiles, signal);
      else await fetchAlone(signal);
    },
    (message) => {
      showAlone();
      fillIfChanged(atStep, message, () => [factSection("Checksums", [["Error", message]])]);
    },
  );
  return { element, refresh: () => refresher.request() };
}

/** A value that the sides share is given once. One that a side lacks is no difference. */
function pairedFacts(valuesA: Values, valuesB: Values, shown: Shown): Fact[] {
  const labels = new Set([...valuesA.keys(), ...valuesB.keys()]);
  const textOf = (value: FactValue) => String(value ?? "") || null;
  return [...labels].map((label): Fact => {
    const [a, b] = [textOf(valuesA.get(label)), textOf(valuesB.get(label))];
    if (a === b) return [label, valuesA.get(label) === null ? "none" : a];
    const title = h("span", {}, label, a !== null && b !== null && differsMark());
    if (shown === "both") {
      return [title, h("div.readings", {}, reading("a", a, b ?? a, "none"), reading("b", b, a ?? b, "none"))];
    }
    const [own, other] = shown === "a" ? [a, b] : [b, a];
    const text: Child[] = own === null ? ["none"] : marked(shown, own, other ?? own);
    return [title, h("span", {}, ...text)];
  });
}

function checksumValues({ checksum, parts = {} }: SideChecksums): Values {
  const ofParts = Object.entries(parts).map(([name, part]) => [`Part ${name}`, part] as const);
  return new Map([["Checksum", checksum], ...ofParts]);
}

function furtherSides({ sides, pair }: StepChecksums): Fact[] {
  return sides.filter((_, index) => !pair?.includes(index)).map(({ name, checksum }) => [name, checksum ?? "none"]);
}

function filesSection(a: HostInfo, b: HostInfo, shown: Shown): HTMLElement {
  const isOneFile = a === b;
  const warningsOf = ({ warnings }: HostInfo, side: Shown) =>
    shown === "both" || shown === side ? warnings.map((warning) => `${side.toUpperCase()}: ${warning}`) : [];
  const warnings = isOneFile ? a.warnings : [...warningsOf(a, "a"), ...warningsOf(b, "b")];
  const title = isOneFile ? "Recording, of both sides" : shown === "both" ? "Files" : "File";
  return factSection(title, pairedFacts(fileValues(a), fileValues(b), shown), warnings);
}

function playheadFacts({ recorded, checksum, parts = {} }: ChecksumView): Fact[] {
  const ofParts = Object.entries(parts).map(([name, part]): Fact => [`Target, ${name}`, part]);
  return [["Recorded", recorded ?? "none"], ["Target", checksum], ...ofParts];
}

function targetFacts(): Fact[] {
  const target = session.status?.target;
  if (!target) return [];
  const scene = target.capabilities.draw ? undefined : "None. Give the target a draw method to see the run.";
  return [["Run on", target.label], ["Scene", scene]];
}

function fileValues(info: HostInfo): Values {
  const steps = `${info.firstStep} to ${info.lastStep}`;
  if (info.log) return new Map<string, FactValue>([["Format", info.format], ["Steps", steps]]);
  return new Map<string, FactValue>([
    ["Format", info.format],
    ["Recorded on", `${info.target.name} ${info.target.version}`.trim()],
    ["Steps", info.ended ? steps : `${steps}, not ended`],
    ["Time step", `${info.fixedDeltaTime} s`],
    ["Seed", info.seed],
    ["Frames", info.frames],
    ["Inputs", info.inputs],
    ["Checksums", info.checksums],
    ["Keyframes", info.keyframes],
    ["States", info.states],
    ["Marks", info.marks],
  ]);
}
