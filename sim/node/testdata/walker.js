// A target for tests. Its snapshot leaves out the actions, so a ring must carry what is held.

import { ActionState, Hasher } from "../src/browser.js";

export class Walker {
  name = "walker";
  version = "1";

  reset({ seed = 0 }) {
    this.x = Number(BigInt(seed) % 1000n);
    this.jumps = 0;
    this.actions = new ActionState();
  }

  applyInput(payload) {
    this.actions.applyInput(payload);
  }

  step() {
    this.x += 0.1 * this.actions.value("move") + this.actions.value("jump");
    if (this.actions.justPressed("jump")) this.jumps++;
    this.actions.endStep();
  }

  checksum = () => new Hasher().float64(this.x).int(this.jumps).sum();
  parts = () => ({ jumps: this.jumps });
  state = () => ({ x: this.x, jumps: this.jumps });
  snapshot = () => new Uint8Array(new Float64Array([this.x, this.jumps]).buffer);

  restore(snapshot) {
    [this.x, this.jumps] = new Float64Array(snapshot.buffer);
    this.actions = new ActionState();
  }
}
