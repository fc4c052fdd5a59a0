// The credentials that one ExternalSecret was issued and that are still to be renewed or revoked. They are kept in the
// operator's namespace, since they hold tokens, and since nothing that a tenant can write may say what is revoked.
import { hash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { KEY_MATERIAL, LEASES_PREFIX } from "../../../converge/guard.ts";
import type { Runtime } from "../../../converge/runtime.ts";
import { SECRETS, type DataObject, type ObjectMeta } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { leaseSchema } from "../generators/lease.ts";
import { settingsSchema } from "./settings.ts";

/** On a ledger: `namespace/name` of its ExternalSecret. */
const LEASES_OF = "sealwright.dev/leases-of";
const DATA_KEY = "leases.json.gz";
export const LEDGER_SELECTOR = `${KEY_MATERIAL}=leases`;

const place = z.object({
  namespace: z.string(),
  name: z.string(),
  /** When it stopped holding the credential, by the API server's clock. Absent while it holds it. */
  movedAt: z.number().optional(),
});

const mirror = place.extend({
  /** The keys in which it has had the source's values, as of this resourceVersion. */
  keys: z.array(z.string()),
  version: z.string().optional(),
});

const credential = z.object({
  /** Random. The record on the Secret names the credential by it. */
  id: z.string(),
  /** The kind of its generator, and the entry that it was issued for. */
  generator: z.string(),
  source: z.string(),
  at: z.number(),
  lease: leaseSchema,
  /** Until this is set, its values have not left the generator, so nobody can be using it. */
  offered: z.boolean(),
  /** The issuer no longer knows it. */
  lost: z.boolean().optional(),
  kind: z.enum(["Secret", "ConfigMap"]),
  target: place,
  /** Each mirror that may have held it. Pods go on using a mirror that was deleted. */
  mirrors: z.array(mirror),
  /** When the target was last seen, it allowed mirrors in namespaces that this install does not serve. */
  isSharedOutside: z.literal(true).optional(),
  /** The target has been seen to give its mirrors only some of its keys. */
  isSharedInPart: z.literal(true).optional(),
  /** The target's keys, with a digest of each value that they had while it held the credential. */
  digests: z.array(z.tuple([z.string(), z.string()])),
  /** When it was first seen to have no user. */
  unusedSince: z.number().optional(),
});

/** It is stored, so a change that an older release would misread needs a new `v`. */
const contents = z.object({ v: z.literal(1), settings: settingsSchema, credentials: z.array(credential) });

export type Place = z.infer<typeof place>;
export type Credential = z.infer<typeof credential>;
type Contents = z.infer<typeof contents>;

export const ledgerName = (key: string): string => LEASES_PREFIX + hash("sha256", key).slice(0, 32);

/** The key of the ExternalSecret that a Secret of the operator's is the ledger of. */
export function ownerOfLedger({ name, annotations }: ObjectMeta): string | undefined {
  const key = annotations?.[LEASES_OF];
  return key && name === ledgerName(key) ? key : undefined;
}

/** One reading of a ledger. Change its fields, then call `save`, which fails if someone else has written meanwhile. */
export class Ledger {
  settings: Contents["settings"];
  credentials: Credential[];
  #saved: string;

  private constructor(
    private readonly runtime: Runtime,
    readonly key: string,
    private stored: ObjectMeta | undefined,
    read: Omit<Contents, "v">,
  ) {
    this.settings = read.settings;
    this.credentials = read.credentials;
    this.#saved = this.#text;
  }

  static async read(runtime: Runtime, key: string): Promise<Ledger> {
    const secret = await runtime.client.get<DataObject>(SECRETS, {
      namespace: runtime.namespace,
      name: ledgerName(key),
    });
    const empty = { settings: { revoke: false, renew: false, graceMs: 0 }, credentials: [] };
    return new Ledger(runtime, key, secret?.metadata, secret ? decode(secret) : empty);
  }

  find(id: string | undefined): Credential | undefined {
    return this.credentials.find((each) => each.id === id);
  }

  forget(unwanted: Credential): void {
    this.credentials = this.credentials.filter((each) => each !== unwanted);
  }

  /** Writes only what has changed, and resolves with whether anything had. An empty ledger is deleted. */
  async save(): Promise<boolean> {
    const { client, namespace } = this.runtime;
    const text = this.#text;
    if (text === this.#saved || (!this.stored && this.credentials.length === 0)) return false;
    const secret: DataObject = {
      metadata: {
        namespace,
        name: ledgerName(this.key),
        labels: { [KEY_MATERIAL]: "leases" },
        annotations: { [LEASES_OF]: this.key },
        ...this.stored,
        managedFields: undefined,
      },
      data: { [DATA_KEY]: gzipSync(text).toString("base64") },
    };
    if (this.credentials.length === 0) {
      await client.delete(SECRETS, secret);
      this.stored = undefined;
    } else {
      this.stored = (
        await client[this.stored ? "replace" : "create"](SECRETS, secret, { metadataOnly: true })
      ).metadata;
    }
    this.#saved = text;
    return true;
  }

  get #text(): string {
    return JSON.stringify({ v: 1, settings: this.settings, credentials: this.credentials });
  }
}

function decode({ metadata, data }: DataObject): Contents {
  try {
    return contents.parse(JSON.parse(gunzipSync(Buffer.from(data?.[DATA_KEY] ?? "", "base64")).toString()));
  } catch {
    throw new Problem(
      "LedgerUnreadable",
      `Secret "${metadata.namespace ?? ""}/${metadata.name}", which lists the credentials to renew and revoke, cannot be read. Restore it, or delete it to let them expire.`,
    );
  }
}
