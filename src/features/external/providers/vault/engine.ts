import { dig, elements, jsonOf, mapValues, members, objectOf, textOf, type Json } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Reply } from "../../../../remote/http.ts";
import { unlessDenied } from "../provider.ts";
import { apiPath, insideMount, splitKey, type KvPath } from "./paths.ts";
import { failure, says, wrongVersion } from "./replies.ts";
import type { VaultConfig } from "./schema.ts";
import type { Call, Session } from "./session.ts";

export interface Stored {
  /** Absent when the secret is. */
  data: Json | undefined;
  /** What a write must name to succeed: 0 for a path that was never written. */
  version: number;
  /** KV v2's `custom_metadata`. Absent when the reply does not show it. */
  tags: Map<string, string> | undefined;
}

const STATIC_ENGINES = ["kv", "generic", "cubbyhole", "ns_cubbyhole"];

export const tagsIn = (json: Json | undefined): Map<string, string> => mapValues(members(json) ?? [], textOf);

/** Requests to a KV engine, for the length of one sync. */
export class Engine {
  readonly #accessors = new Map<string, Promise<string>>();

  constructor(
    readonly config: VaultConfig,
    readonly session: Session,
    /** `openBao` reads by other rules than `vault`. */
    readonly isOpenBao: boolean,
    private readonly readOnly: boolean,
  ) {}

  get versioned(): boolean {
    return this.config.version === "v2";
  }

  placeOf(key: string): KvPath {
    return (this.isOpenBao ? insideMount : splitKey)(this.config, key);
  }

  async read(place: KvPath, version?: string): Promise<Stored> {
    if (this.readOnly && !this.versioned) await this.#refuseOtherEngines(place);
    const query = version && this.versioned ? new URLSearchParams({ version }) : undefined;
    const call = { name: "ReadSecretData", path: apiPath(this.config, place, "data"), query };
    // KV v1 cannot hold a secret with no fields.
    const data = await this.#get(place, call, (found) =>
      this.versioned ? dig(found, "data")?.startsWith("{") : members(found)?.size,
    );
    if (!this.versioned) return { data, version: 0, tags: undefined };
    const metadata = members(dig(data, "metadata"));
    if (data !== undefined && !metadata) throw wrongVersion("v1");
    const custom = metadata?.get("custom_metadata");
    return { data: dig(data, "data"), version: Number(metadata?.get("version") ?? 0), tags: custom && tagsIn(custom) };
  }

  metadata(place: KvPath): Promise<Json | undefined> {
    if (!this.versioned) throw new Problem("InvalidSpec", "KV v1 keeps no metadata or tags.");
    const call = { name: "ReadSecretMetadata", path: apiPath(this.config, place, "metadata") };
    return this.#get(place, call, (found) => dig(found, "current_version"));
  }

  async list(place: KvPath): Promise<string[]> {
    const query = new URLSearchParams({ list: "true" });
    const call = { name: "ListSecrets", path: apiPath(this.config, place, "metadata"), query };
    const data = await this.#get(place, call, (found) => elements(dig(found, "keys"))?.every((key) => key[0] === '"'));
    return (elements(dig(data, "keys")) ?? []).map(textOf);
  }

  /** Returns a reply's `data`. A 200 must be `wellFormed`, and a 404 passes only when the mount shows that it means absence. */
  async #get(
    place: KvPath,
    call: Omit<Call, "method">,
    wellFormed: (data: Json | undefined) => unknown,
  ): Promise<Json | undefined> {
    const reply = await this.session.send({ ...call, method: "GET" });
    const data = dig(reply.body, "data");
    if (reply.status === 200 && wellFormed(data)) return data;
    // A mount of the other KV version explains a reply of another shape.
    if (reply.status === 200) await this.accessor(place);
    const plain = data !== undefined || elements(dig(reply.body, "errors"))?.length === 0;
    if (reply.status !== 404 || !plain) throw failure(reply, call.query?.has("list") ? "list" : "read", call.path);
    this.#accessors.delete(place.mount);
    await this.accessor(place);
    return data;
  }

  /** The mount's accessor, once it is known to be the engine that the store describes. Read anew after each 404. */
  accessor(place: KvPath): Promise<string> {
    const accessor = this.#accessors.get(place.mount) ?? this.#readMount(place).then((mount) => mount.accessor);
    this.#accessors.set(place.mount, accessor);
    return accessor;
  }

  /** Throws unless the store's path is a KV engine of the stated version. */
  async checkMount(): Promise<void> {
    await this.accessor(insideMount(this.config, "")).catch((error: unknown) => {
      // Vault gives the same answer for a mount that is absent and for one on which the token has no right at all.
      unlessDenied(error);
      throw new Problem(
        "UnknownMount",
        "no secrets engine that the token may use is mounted there. Check the store's path.",
      );
    });
  }

  /** A KV v1 store can name any path, and a read of one such as `database/creds/app` issues a credential. */
  async #refuseOtherEngines(place: KvPath): Promise<void> {
    if (STATIC_ENGINES.includes((await this.#readMount(place)).type)) return;
    throw new Problem("NotRun", "it is not in a KV engine, so a read could issue a new credential.");
  }

  async #readMount(place: KvPath): Promise<{ accessor: string; type: string }> {
    const path = `sys/internal/ui/mounts/${apiPath(this.config, place, "data")}`;
    const reply = await this.session.send({ name: "ReadMount", method: "GET", path });
    const accessor = textOf(dig(reply.body, "data", "accessor"));
    if (reply.status !== 200 || !accessor) throw failure(reply, "read", path);
    const actual = textOf(dig(reply.body, "data", "options", "version")) === "2" ? "v2" : "v1";
    if (actual !== this.config.version) throw wrongVersion(actual);
    return { accessor, type: textOf(dig(reply.body, "data", "type")) };
  }

  /** Resolves to false when the secret is no longer as it was `seen`. KV v1 cannot tell. */
  async write(place: KvPath, data: Json, seen: Stored): Promise<boolean> {
    const path = apiPath(this.config, place, "data");
    const fields = { data, options: jsonOf({ cas: seen.version }) };
    const body = this.versioned ? objectOf(Object.entries(fields)) : data;
    const reply = await this.session.send({ name: "WriteSecretData", method: "POST", path, body });
    if (isDone(reply)) return true;
    if (says(reply, /check-and-set/)) return false;
    // Whoever loses a race with a create-only policy is told 403, since the write has become an update.
    if (reply.status === 403 && (await this.read(place)).version !== seen.version) return false;
    throw failure(reply, seen.data || seen.version ? "update" : "create", path);
  }

  async tag(place: KvPath, tags: Record<string, string>): Promise<void> {
    const path = apiPath(this.config, place, "metadata");
    const body = JSON.stringify({ custom_metadata: tags });
    expect(await this.session.send({ name: "WriteSecretMetadata", method: "POST", path, body }), "create", path);
  }

  /** Removes every version. */
  async destroy(place: KvPath): Promise<void> {
    const path = apiPath(this.config, place, "metadata");
    expect(await this.session.send({ name: "DeleteSecret", method: "DELETE", path }), "delete", path);
  }
}

/** Vault answers a change with no content, with the new version, or with warnings. */
const isDone = ({ status, body }: Reply) =>
  status === 204 || (status === 200 && (dig(body, "data", "version") ?? dig(body, "warnings")) !== undefined);

function expect(reply: Reply, capability: string, path: string): void {
  if (!isDone(reply)) throw failure(reply, capability, path);
}
