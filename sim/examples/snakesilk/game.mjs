// A small game on Snakesilk: a hero who walks with left and right, and jumps with a.

import { createRequire } from "node:module";

/** @type {any} The package has no types. */
export const engine = createRequire(import.meta.url)("@snakesilk/engine");

const [walkSpeed, jumpSpeed, gravity] = [90, 300, 900];

export function createGame() {
  const [world, keyboard, hero] = [new engine.World(), new engine.Keyboard(), new engine.Entity()];
  const walk = (/** @type {number} */ by) => () => (hero.velocity.x += by);
  keyboard.intermittent(keyboard.LEFT, walk(-walkSpeed), walk(walkSpeed));
  keyboard.intermittent(keyboard.RIGHT, walk(walkSpeed), walk(-walkSpeed));
  keyboard.hit(keyboard.A, () => {
    if (hero.position.y <= 0) hero.velocity.y = jumpSpeed;
  });
  hero.events.bind(hero.EVENT_TIMESHIFT, (/** @type {number} */ seconds) => {
    if (hero.position.y > 0) {
      hero.velocity.y -= gravity * seconds;
    } else if (hero.velocity.y <= 0) {
      hero.position.y = hero.velocity.y = 0;
    }
  });
  world.addObject(hero);
  return {
    world,
    keyboard,
    fields: () => ({ x: hero.position.x, y: hero.position.y, vx: hero.velocity.x, vy: hero.velocity.y }),
  };
}
