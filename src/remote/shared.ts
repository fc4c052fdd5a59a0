import { hash, randomBytes } from "node:crypto";
import type { Closable } from "./connection.ts";

/** Longer than the default refresh interval, so that an identity in use keeps its login. */
const IDLE_MS = 2 * 3600_000;

/** Keeps one login or connection pool for each identity, until it has gone unused for a while. */
export class SharedObjects implements Closable {
  readonly #salt = randomBytes(32).toString("base64");
  readonly #entries = new Map<string, { shared: Closable; idle: NodeJS.Timeout }>();

  share<Shared extends Closable>(identity: readonly unknown[], make: () => Shared): Shared {
    const parts = identity.map((part) => (Buffer.isBuffer(part) ? part.toString("latin1") : [part]));
    const key = hash("sha256", this.#salt + JSON.stringify(parts), "base64");
    const entry = this.#entries.get(key) ?? {
      shared: make(),
      idle: setTimeout(() => this.#drop(key), IDLE_MS).unref(),
    };
    entry.idle.refresh();
    this.#entries.set(key, entry);
    // An identity starts with the name of what it makes, so equal identities mean equal types.
    return entry.shared as Shared;
  }

  #drop(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    clearTimeout(entry?.idle);
    entry?.shared.close();
  }

  close(): void {
    for (const key of this.#entries.keys()) this.#drop(key);
  }
}
