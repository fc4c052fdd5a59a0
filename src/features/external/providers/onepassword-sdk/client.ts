import { parseDuration } from "../../../../formats/duration.ts";
import { Problem } from "../../../../problem.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import type { Values } from "../../values/keys.ts";
import { checkTitle, hasTagNames, isId, refuseVersion, secretOf } from "../onepassword/item.ts";
import { NO_CREATION } from "../onepassword/schema.ts";
import type { Provider, RemoteSecret } from "../provider.ts";
import { Account } from "./account.ts";
import { SdkApi, type SdkItem } from "./api.ts";
import type { SdkConfig } from "./schema.ts";
import { labelled, snapshotOf } from "./snapshot.ts";

type Reading = Pick<Provider, "read" | "find" | "open">;

const DEFAULT_TTL_MS = 5 * 60_000;
/** The types of field whose value a secret reference gives as it is. */
const PLAIN_TYPES = ["Text", "Concealed", "Url", "Email", "Phone"];

const locate = (key: string) => key.replace(/^\//, "");
const lower = (text: string) => text.toLowerCase();

/** The value of `[SECTION/]FIELD`, where the item leaves no doubt about it. The rest is left to the SDK. */
function plainValue(item: SdkItem, path: readonly string[]): string | undefined {
  const [field = "", section] = path.toReversed();
  if (path.length > 2 || field.includes("?")) return undefined;
  const isCalled = (name: string) => (each: { id: string; title: string }) => each.id === name || each.title === name;
  const sections = section === undefined ? undefined : item.sections.filter(isCalled(section)).map(({ id }) => id);
  const [match, ...others] = item.fields
    .filter(({ sectionId }) => !sections || sections.includes(sectionId ?? ""))
    .filter(({ id, title }) => [id, title].map(lower).includes(lower(field)));
  const isSure = match && others.length === 0 && isCalled(field)(match) && PLAIN_TYPES.includes(match.fieldType);
  return isSure ? match.value : undefined;
}

function vaultOf(api: SdkApi, access: Access): Reading {
  async function itemAt(key: string) {
    const item = await api.find(key);
    if (item) checkTitle(access, item.title);
    return item;
  }

  /** The value of a key of the form `ITEM/[SECTION/]FIELD`. */
  async function referenced(key: string): Promise<Buffer | undefined> {
    const [name = "", ...path] = locate(key).split("/");
    const item = path.length > 0 ? ((await api.find(name)) ?? (await api.find(name, lower))) : undefined;
    if (!item) return undefined;
    checkTitle(access, [item.title, ...path].join("/"));
    const value = plainValue(item, path) ?? (await api.resolve(item, path.join("/")));
    return value === undefined ? undefined : Buffer.from(value);
  }

  return {
    async read(key, options) {
      refuseVersion(options);
      const value = await referenced(key);
      // For `extract` the key is a title, which may have a slash in it too.
      const item = value && isId(key.split("/")[0] ?? "") ? undefined : await itemAt(key);
      const model = item && { ...item, fields: labelled(item), files: api.filesOf(item) };
      const secret =
        model && (await secretOf({ ...model, isDocument: model.category === "Document" }, options.property));
      if (!value) return secret;
      const fields: RemoteSecret["fields"] = (property) => {
        if (secret) return secret.fields(property);
        throw new Problem("InvalidSpec", "extract takes an item, and this key names a field. Use data[] for it.");
      };
      return { whole: () => value, property: () => value, fields };
    },
    async find({ path, tags }, wanted) {
      const found: Values = new Map();
      for (const { id, title, tags: held } of await api.list()) {
        if ((path ?? title) !== title || !hasTagNames(held, tags) || !access.mayRead(title)) continue;
        const item = await api.get(id);
        if (!item) continue;
        const fields = item.fields.map(({ title: name, value }) => ({ name, content: () => Buffer.from(value) }));
        for (const each of [...fields, ...api.filesOf(item)]) {
          if (!(await wanted(each.name, title))) continue;
          if (found.has(each.name))
            throw new Problem(
              "InvalidValue",
              `two matches are labelled "${each.name}". Narrow the search, or rename one.`,
            );
          found.set(each.name, await each.content());
        }
      }
      return found;
    },
    open: async (key, options) => snapshotOf(api, key, await itemAt(key), options),
  };
}

function environmentOf(api: SdkApi, id: string, access: Access): Reading {
  const all = async (): Promise<Values> =>
    new Map(
      (await api.variables(id))
        .filter(({ name }) => access.mayRead(name))
        .map(({ name, value }) => [name, Buffer.from(value)]),
    );
  return {
    find: all,
    async read(key, options) {
      refuseVersion(options);
      const variables = await all();
      return {
        property: () => variables.get(key),
        whole() {
          const value = variables.get(key);
          if (value) return value;
          throw new Problem("Missing", "the Environment has no such variable. Add it, or correct the key.");
        },
        // `extract` ignores the key.
        fields(name) {
          if (!name) return variables;
          const value = variables.get(name);
          return value && new Map([[name, value]]);
        },
      };
    },
  };
}

function limitsOf({ ttl, maxSize }: NonNullable<SdkConfig["cache"]>) {
  const ms = parseDuration(ttl);
  if (ms === undefined) throw new Problem("InvalidSpec", 'cache.ttl must be a duration, such as "1h".');
  return { ttlMs: ms > 0 ? ms : DEFAULT_TTL_MS, maxSize };
}

export async function connectSdk(spec: SdkConfig, connection: Connection): Promise<Provider> {
  const { access, environment } = connection;
  if (!spec.vault === !spec.environment) throw new Problem("InvalidSpec", "set exactly one of vault and environment.");
  const login = {
    auth: await credential(access, spec.auth.serviceAccountSecretRef),
    integrationName: spec.integrationInfo?.name ?? "1Password SDK",
    integrationVersion: spec.integrationInfo?.version ?? "v1.0.0",
  };
  const account = environment.share(["1Password account", access.trusted, login], () => new Account(login));
  const api = new SdkApi(account, connection, spec.vault ?? "", spec.cache && limitsOf(spec.cache));
  return {
    keepsNoMarks: true,
    readsByProperty: true,
    creation: { refused: NO_CREATION },
    locate,
    // Any request would count against the account's daily limit.
    validate: () => Promise.resolve(false),
    ...(spec.environment ? environmentOf(api, spec.environment, access) : vaultOf(api, access)),
  };
}
