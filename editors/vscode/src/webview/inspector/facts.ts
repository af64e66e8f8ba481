import type { SideInfo } from "../../shared/messages";
import { sentence } from "../../shared/wording";
import { h, type Child } from "../dom";
import { call, session } from "../host";

export type FactValue = string | number | null | undefined;

/** One with no value is left out. */
export type Fact = [label: string | HTMLElement, value: FactValue | HTMLElement];

export function factSection(title: string | HTMLElement, facts: Fact[], warnings: string[] = []): HTMLElement {
  const cells = facts.flatMap(([label, value]): Child[] => {
    if (value === null || value === undefined || value === "") return [];
    return [h("dt", {}, label), h("dd", {}, typeof value === "number" ? String(value) : value)];
  });
  const caveats = warnings.map((warning) => h("p.caveat", {}, sentence(warning)));
  return h("section", {}, h("h2", {}, title), h("dl", {}, ...cells), ...caveats);
}

let known: { epoch: number; files: SideInfo[] } | undefined;

/** What the recording and the files that it is compared with hold. They are asked for once in each epoch. */
export async function fileInfos(signal: AbortSignal): Promise<SideInfo[]> {
  const { epoch } = session.state;
  if (known?.epoch !== epoch) known = { epoch, files: await call("editor/sides", null, { signal }) };
  return known.files;
}
