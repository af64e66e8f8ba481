// Lets replayd drive the game that the page runs.

import { serve } from "replayd";
import { Game } from "./game.js";

await serve(new Game());
