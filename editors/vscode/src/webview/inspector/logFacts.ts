import type { SideInfo } from "../../shared/messages";
import type { StepChecksums } from "../../shared/protocol";
import { plural } from "../../shared/wording";
import { fillIfChanged, h } from "../dom";
import { call, session } from "../host";
import { badgeAmong, letterOf, letters, sideBadge } from "../side";
import { factSection, fileInfos, type Fact } from "./facts";
import { paneRefresher, type Pane } from "./pane";
import { marked } from "./readings";

type LogSummary = NonNullable<SideInfo["info"]["log"]>;

/** Every side's checksum at the playhead, and what was recognised in each log. */
export function logFactsPane(): Pane {
  const atStep = h("div.at-step");
  const files = h("div.recognised");
  const refresher = paneRefresher(
    async (signal) => {
      const { status, sideFiles } = session.state;
      if (!status) return;
      const infos = await fileInfos(signal);
      fillIfChanged(files, [infos, sideFiles], () => infos.map((info, file) => recognised(info, file, sideFiles)));
      const checksums = await call("replay/diffChecksums", { step: status.step }, { signal });
      const title = `Checksums of step ${status.step}, in hex`;
      fillIfChanged(atStep, checksums, () => [factSection(title, checksumFacts(checksums))]);
    },
    (message) => fillIfChanged(atStep, message, () => [h("p.note", {}, message)]),
  );
  return { element: h("div.pane.facts.logs", { tabindex: 0 }, atStep, files), refresh: () => refresher.request() };
}

function checksumFacts(checksums: StepChecksums): Fact[] {
  const { sides, pair } = checksums;
  return sides.map(({ name, checksum }, index): Fact => {
    const label = h("span.key", {}, badgeAmong(checksums, index), name);
    if (checksum === null || !pair?.includes(index)) return [label, checksum ?? "none"];
    const other = sides[index === pair[0] ? pair[1] : pair[0]]?.checksum;
    return [label, h("span", {}, ...marked(letterOf(pair.indexOf(index)), checksum, other ?? checksum))];
  });
}

function recognised({ name, info }: SideInfo, file: number, sideFiles: number[] = []): HTMLElement | undefined {
  const { log, firstStep, lastStep, warnings, readConfig } = info;
  if (!log) return undefined;
  const badges = letters.filter((_, index) => sideFiles[index] === file).map(sideBadge);
  const unconfirmed = `from step ${log.unconfirmedFrom}, after ${plural(log.rollbacks, "rollback")}`;
  const facts: Fact[] = [
    ["Read as", log.shape],
    ["Step from", `${log.step}${log.stepRadix === 16 ? " (hex)" : ""}`],
    ["Checksums from", log.columns.map(describeColumn).join(", ")],
    ["Not used", log.unused.join(", ")],
    ["Steps", log.step && `${firstStep} to ${lastStep}`],
    ["Lines", log.step && `${log.linesRead} read, ${log.linesSkipped} skipped`],
    ["Match", log.matches > 1 ? `${log.match} of ${log.matches}, from line ${log.matchLine}` : ""],
    ["Unconfirmed", log.unconfirmedFrom === null ? "" : unconfirmed],
    ["Options from", readConfig],
  ];
  return factSection(h("span.key", {}, ...badges, name), facts, warnings);
}

function describeColumn({ name, radix, radixSure, streams }: LogSummary["columns"][number]): string {
  const form = !radixSure ? "decimal or hex" : radix === 16 ? "hex" : "decimal";
  return `${name} (${form}${streams > 1 ? `, ${streams} streams` : ""})`;
}
