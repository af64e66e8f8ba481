import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = process.env.REPLAYD_CORPUS ?? fileURLToPath(new URL("../../../../shared/corpus", import.meta.url));

/** Options for a test that reads the reference corpus. A corpus that was named must be there. */
export const needsCorpus = { skip: !process.env.REPLAYD_CORPUS && !existsSync(folder) && "no reference corpus; set REPLAYD_CORPUS to run this test" };

export const corpusJSON = (path) => JSON.parse(readFileSync(join(folder, path), "utf8"));
