import { createHmac, randomBytes } from "node:crypto";
import { cached } from "../kube/cached.ts";
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { SECRETS, type DataObject } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import { KEY_MATERIAL, RECORD_KEY_NAME } from "./guard.ts";

const KEY_BYTES = 32;

/** The HMAC key of this install, made on first use. Losing it costs work, since records no longer verify, and no value. */
export class InstallKey {
  readonly get = cached(() => this.#load());

  constructor(
    private readonly client: Client,
    private readonly namespace: string,
  ) {}

  /** A digest that is safe to publish, even of a short password. Put the value's place in `purpose`. */
  async digest(purpose: string, value: Uint8Array | string): Promise<string> {
    const hmac = createHmac("sha256", await this.get()).update(`digest:${Buffer.byteLength(purpose)}:${purpose}`);
    return hmac.update(value).digest().subarray(0, 16).toString("base64url");
  }

  async #load(): Promise<Buffer> {
    const name = { namespace: this.namespace, name: RECORD_KEY_NAME };
    const read = () => this.client.get<DataObject>(SECRETS, name);
    const fresh = {
      metadata: { ...name, labels: { [KEY_MATERIAL]: "record-key" } },
      data: { key: randomBytes(KEY_BYTES).toString("base64") },
    };
    const secret =
      (await read()) ??
      (await this.client
        .create<DataObject>(SECRETS, fresh)
        .catch((error: unknown) => (hasStatus(error, 409) ? read() : Promise.reject(error as Error))));
    const key = Buffer.from(secret?.data?.key ?? "", "base64");
    if (key.length >= KEY_BYTES) return key;
    throw new Problem(
      "InstallKeyUnusable",
      `Secret "${this.namespace}/${RECORD_KEY_NAME}" holds no usable key. Delete it, and a new one is made.`,
    );
  }
}
