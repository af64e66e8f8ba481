/**
 * A value of the player's that the user can change, such as its speed. Until the daemon has
 * answered, it is the one last asked for, so that a quick second press builds on the first.
 */
export class Setting<T> {
  private asked?: { value: T };

  constructor(
    private readonly known: () => T,
    private readonly send: (value: T) => Promise<unknown>,
  ) {}

  get value(): T {
    return this.asked ? this.asked.value : this.known();
  }

  async set(value: T): Promise<void> {
    const asked = { value };
    this.asked = asked;
    try {
      await this.send(value);
    } finally {
      if (this.asked === asked) this.asked = undefined;
    }
  }
}
