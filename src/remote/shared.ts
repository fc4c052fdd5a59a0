import { createHmac, randomBytes } from "node:crypto";
import type { Closable } from "./connection.ts";

/** Longer than the default refresh interval, so that an identity in use keeps its login. */
const IDLE_MS = 2 * 3600_000;

/** Keeps one login or connection pool for each identity, until it has gone unused for a while. */
export class SharedObjects implements Closable {
  readonly #salt = randomBytes(32);
  readonly #entries = new Map<string, { shared: Closable; idle: NodeJS.Timeout }>();

  share<Shared extends Closable>(identity: readonly unknown[], make: () => Shared): Shared {
    const digest = createHmac("sha256", this.#salt);
    for (const part of identity) {
      const bytes = Buffer.isBuffer(part) ? part : Buffer.from(JSON.stringify(part ?? null));
      digest.update(`${bytes.length}:`).update(bytes);
    }
    const key = digest.digest("base64");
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
