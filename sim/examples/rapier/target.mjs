// A replayd target on Rapier: node target.mjs [--3d]

import { parseArgs } from "node:util";
import { serve } from "replayd";
import { Simulation } from "./simulation.mjs";

const { values } = parseArgs({ options: { "3d": { type: "boolean" } } });
await serve(await Simulation.load(values["3d"] ? 3 : 2));
