// Which parts of the state are open, and the lines that they give.

import type { Page, Range, Row } from "../../shared/protocol";

const pageSize = 100;

/** The open containers by path, each with how many pages of it are shown. The state itself is "". */
export type Opened = ReadonlyMap<string, number>;

export type Line =
  | { kind: "field"; row: Row; level: number; parent: string; open: boolean }
  | { kind: "more"; level: number; parent: string; left: number };

export function rangesFor(opened: Opened): Range[] {
  return [...opened].flatMap(([path, pages]) =>
    Array.from({ length: pages }, (_, page) => ({ path, offset: page * pageSize, limit: pageSize })),
  );
}

export function flatten(pages: Page[], opened: Opened, parent = "", level = 1): Line[] {
  const own = pages.filter(({ path }) => path === parent);
  const rows = own.flatMap((page) => page.rows);
  const lines = rows.flatMap((row): Line[] => {
    const open = row.children > 0 && opened.has(row.path);
    const inside = open ? flatten(pages, opened, row.path, level + 1) : [];
    return [{ kind: "field", row, level, parent, open }, ...inside];
  });
  const left = (own[0]?.total ?? 0) - rows.length;
  return left > 0 ? [...lines, { kind: "more", level, parent, left }] : lines;
}

/** Closes a container and those inside it, which would otherwise still be fetched. */
export function closed(opened: Opened, path: string): Opened {
  const isWithin = (other: string) => other === path || other.startsWith(`${path}.`) || other.startsWith(`${path}[`);
  return new Map([...opened].filter(([other]) => !isWithin(other)));
}
