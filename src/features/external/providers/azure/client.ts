import * as z from "zod";
import { dig, textOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Reply } from "../../../../remote/http.ts";
import type { Call } from "../../../../remote/service.ts";
import { lastValue } from "../edits.ts";
import { hasTags, holderOf, PLAIN_PUSHED_FROM, pushOptions, tagsFor } from "../marks.ts";
import type { Provider } from "../provider.ts";
import { contentOf, described, KINDS, metadataOf, shapes, splitKey, type Kind } from "./objects.ts";
import { NO_CREATION, type AzureConfig } from "./schema.ts";
import { API_VERSION, vaultService } from "./service.ts";
import { changes, hasLeftovers, optionsSchema } from "./writes.ts";

const page = z.object({
  value: z.array(described.extend({ id: z.string() })).nullable(),
  nextLink: z.union([z.url(), z.literal("")]).nullish(),
});

const isAbsent = ({ status, body }: Reply) =>
  status === 404 && /^(Secret|Certificate|Key)NotFound$/.test(textOf(dig(body, "error", "code")));

/** Key Vault ignores the case of a name. */
function locate(key: string): string {
  const { kind, name } = splitKey(key);
  if (/^[a-z\d-]+$/i.test(name)) return `${kind}/${name.toLowerCase()}`;
  throw new Problem("InvalidSpec", "a name in Key Vault has only letters, digits and dashes. Correct the key.");
}

function callFor(key: string, verb: "get" | "set" | "import" | "delete", suffix = ""): Call {
  locate(key);
  const { kind, name } = splitKey(key);
  const { folder, noun, reader, writer } = KINDS[kind];
  return {
    name: verb.charAt(0).toUpperCase() + verb.slice(1) + noun,
    path: `/${folder}/${name}${suffix}`,
    query: API_VERSION,
    needs: `the role Key Vault ${verb === "get" ? reader : writer}, or an access policy with ${verb} on ${folder}`,
  };
}

export async function connectKeyVault(spec: AzureConfig, connection: Connection): Promise<Provider> {
  const service = await vaultService(spec, connection);
  const get = (key: string, version = "") =>
    service.lookUp(callFor(key, "get", `/${version}`), shapes[splitKey(key).kind], isAbsent);
  const write = (call: Call, kind: Kind) =>
    service.ask(call, z.object(kind === "key" ? { key: z.object({}) } : { id: z.string() })).then(() => true);

  return {
    ignoresProperty: true,
    existsAsWhole: true,
    creation: { refused: NO_CREATION },
    countsAsDeleted: ({ onlyProperty }) => !onlyProperty,
    locate,
    locatePattern: (pattern) => (/^(secret|cert|key)\//.test(pattern) ? pattern : `secret/${pattern}`).toLowerCase(),
    validate: () => service.token().then(() => true),
    async read(key, { version, metadata }) {
      if (/\W/.test(version ?? "")) throw new Problem("InvalidSpec", "a version in Key Vault is 32 hex digits.");
      const object = await get(key, version);
      if (!object) return undefined;
      return metadata
        ? metadataOf(key, object, !spec.useAzureSDK)
        : contentOf(splitKey(key).kind, object, spec.useAzureSDK);
    },
    async find({ tags }, wanted) {
      const needs = "the role Key Vault Secrets User, or an access policy with list on secrets";
      const call = { name: "GetSecrets", path: "/secrets", query: API_VERSION, needs };
      // Only the link's query is used, so the token goes to no other server.
      const next = ({ nextLink }: z.infer<typeof page>) =>
        nextLink ? { path: `/secrets${new URL(nextLink).search}`, query: {} } : undefined;
      const found = new Map<string, Buffer>();
      for await (const { value } of service.pages(call, page, next)) {
        for (const item of value ?? []) {
          const name = item.id.slice(item.id.lastIndexOf("/") + 1);
          if (item.attributes?.enabled === false || !hasTags(item.tags, tags)) continue;
          const secret = (await wanted(name, locate(name))) && (await get(name));
          if (secret) found.set(name, secret.content);
        }
      }
      return found;
    },
    async open(key, written, lastWritten) {
      const { kind } = splitKey(key);
      const options = pushOptions(optionsSchema, written);
      const current = await get(key);
      const holder = current ? holderOf(current.tags) : "nobody";
      const hasOptions =
        current &&
        hasTags(current.tags, options.tags) &&
        !hasLeftovers(current, options, optionsSchema.safeParse(lastWritten).data);
      return {
        holder,
        has: () => current !== undefined,
        read: () => current && contentOf(kind, current),
        identity: () => Promise.resolve(`${new URL(spec.vaultUrl).origin}/${locate(key)}`),
        put(pushes, mark) {
          const change = changes[kind](lastValue(pushes), current, options);
          if (change.isHeld && hasOptions) return undefined;
          const { verb, method, suffix } = change.call;
          const tags = { ...options.tags, ...tagsFor(typeof holder === "object" ? holder : mark, PLAIN_PUSHED_FROM) };
          const call = { ...callFor(key, verb, suffix), method, json: { ...change.json, tags } };
          return async () => ((await change.provesHeld?.()) && hasOptions) || write(call, kind);
        },
        remove: () => write({ ...callFor(key, "delete"), method: "DELETE" }, kind),
      };
    },
  };
}
