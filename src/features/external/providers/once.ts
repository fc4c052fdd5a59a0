/** Remembers what one sync has asked its store, so that an item is read once however many entries use it. */
export class Once<Result> {
  readonly #results = new Map<string, Promise<Result>>();

  constructor(private readonly ask: (id: string) => Promise<Result>) {}

  get(id = ""): Promise<Result> {
    const result = this.#results.get(id) ?? this.ask(id);
    this.#results.set(id, result);
    return result;
  }

  /** After a write. */
  forget(): void {
    this.#results.clear();
  }
}
