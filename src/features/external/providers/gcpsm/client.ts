import { matchesGlob } from "../../../../formats/glob.ts";
import { canonical, jsonOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { within } from "../../api/read.ts";
import { documentOf } from "../documents.ts";
import { afterAdding } from "../edits.ts";
import { PLAIN_PUSHED_FROM } from "../marks.ts";
import { Remarks, type Provider, type RemoteSecret } from "../provider.ts";
import { checkPayload, idOf, openSecretManager, type Secret } from "./api.ts";
import type { GcpsmConfig } from "./schema.ts";
import { disabledVersion, openSecret, placementOf } from "./snapshot.ts";

/** @param what "the key" or "the version". Each becomes a part of a path. */
function checkName(name: string, what = "the key"): string {
  if (/^[\w-]{1,255}$/.test(name)) return name;
  throw new Problem("InvalidSpec", `${what} may hold only letters, digits, "-" and "_". Give no path or full name.`);
}

/** Our own mark is left out, so that the bytes are the same whichever operator pushed the secret. */
function metadataOf(secret: Secret): RemoteSecret {
  const maps = new Map([
    ["annotations", new Map(Object.entries(secret.annotations))],
    ["labels", new Map(Object.entries(secret.labels).filter(([name]) => name !== PLAIN_PUSHED_FROM))],
  ]);
  const objects = Object.fromEntries([...maps].map(([kind, map]) => [kind, map.size ? Object.fromEntries(map) : null]));
  const spell = (value: object | null) => Buffer.from(value ? canonical(jsonOf(value), true) : "null");
  const document = documentOf(spell(objects), undefined, (_whole, property) => {
    const [, kind, name] = /^(annotations|labels)(?:\.(.+))?$/s.exec(property) ?? [];
    if (!kind)
      throw new Problem("InvalidSpec", "with metadata, property is labels or annotations, or either and .NAME.");
    if (!name) return spell(objects[kind] ?? null);
    const text = maps.get(kind)?.get(name);
    return text === undefined ? undefined : Buffer.from(text);
  });
  return { ...document, fields: (name = "") => (maps.get(name)?.size === 0 ? new Map() : document.fields(name)) };
}

/** Labels are in lower case. As in Google's filters, a tag's case does not count, and `*` matches anything. */
function hasLabels(secret: Secret, tags: Record<string, string> = {}): boolean {
  const labels = new Map(Object.entries(secret.labels));
  return Object.entries(tags).every(([name, pattern]) => {
    const value = labels.get(name.toLowerCase());
    return value !== undefined && matchesGlob(pattern.toLowerCase(), value);
  });
}

export async function connectGcpsm(config: GcpsmConfig, connection: Connection): Promise<Provider> {
  const api = await openSecretManager(config, connection);
  const remarks = new Remarks();
  /** The secrets that had a value when they were read. */
  const filled = new Set<string>();

  async function valueOf(id: string, version?: string): Promise<Buffer | undefined> {
    let found = await api.access(id, version);
    if (found === "disabled" && !version && config.secretVersionSelectionPolicy === "LatestOrFetch") {
      const newest = await api.newestEnabled(id);
      if (!newest) throw disabledVersion("So is every other version: enable one, or add one");
      found = await api.access(id, newest);
    }
    if (found === "disabled")
      throw disabledVersion(
        `Enable it, or ${version ? "name another" : "set secretVersionSelectionPolicy: LatestOrFetch"}`,
      );
    if (found?.value.length === 0) throw new Problem("InvalidValue", "the version is empty. Add one with a value.");
    if (found) filled.add(id);
    return found?.value;
  }

  /** Making a secret is atomic and adding a version is not, so only the secret's maker may add the first. */
  async function add(id: string, values: ReadonlyMap<string, string>): Promise<boolean> {
    const unsafe = (state: string, cure: string) =>
      new Problem("Unsupported", `the secret exists ${state}, and a new version has no check-and-set. ${cure}.`);
    if (filled.has(id)) throw unsafe("without the property", "Add it there, or give it a secret of its own");
    const value = checkPayload(afterAdding(undefined, values));
    if (await api.create(checkName(id), placementOf(api))) return api.addVersion(id, value);
    if (await api.access(id)) return false;
    throw unsafe("with no version", "Add one, or delete the secret");
  }

  return {
    remarks,
    convertsFoundNames: true,
    existsAsWhole: true,
    countsAsDeleted: ({ onlyProperty }) => !onlyProperty,
    locate: (key) => checkName(key),
    locatePattern: (pattern) => pattern,
    validate: () => api.service.token().then(() => true),
    async read(key, { version, metadata }) {
      if (metadata) {
        const secret = await api.get(checkName(key));
        return secret && metadataOf(secret);
      }
      const value = await valueOf(checkName(key), version ? checkName(version, "the version") : undefined);
      return value && documentOf(value);
    },
    async find({ path = "", name, tags }, wanted) {
      const found = new Map<string, Buffer>();
      for await (const secret of api.list()) {
        const id = idOf(secret);
        if (!id.startsWith(path) || !(name ?? hasLabels(secret, tags)) || !(await wanted(id, id))) continue;
        const value = await within(`secret ${checkName(id)}`, () => valueOf(id));
        if (value) found.set(id, value);
        else remarks.omissions.add(`"${id}" has no version.`);
      }
      return found;
    },
    open: (key, options) => openSecret(api, checkName(key), options),
    creation: {
      wholeValues: true,
      origin: () => Promise.resolve({ server: `Google Cloud ${api.parent}`, mount: "SecretManager" }),
      add,
    },
  };
}
