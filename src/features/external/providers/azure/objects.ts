// What Key Vault's secrets, certificates and keys look like to an ExternalSecret.
import * as z from "zod";
import { canonical, jsonOf, mapValues, members, parseJson, stringsOf, textOf } from "../../../../formats/json.ts";
import { timestamp } from "../../../../kube/objects.ts";
import { Problem } from "../../../../problem.ts";
import { strings } from "../../../../remote/references.ts";
import { byPath, documentOf, opaqueValue } from "../documents.ts";
import type { RemoteSecret } from "../provider.ts";

export const KINDS = {
  secret: { folder: "secrets", noun: "Secret", reader: "Secrets User", writer: "Secrets Officer" },
  cert: { folder: "certificates", noun: "Certificate", reader: "Certificate User", writer: "Certificates Officer" },
  key: { folder: "keys", noun: "Key", reader: "Reader", writer: "Crypto Officer" },
};
export type Kind = keyof typeof KINDS;

const text = z.string().nullish();
const seconds = z.number().nullish();
export const described = z.object({
  tags: strings.nullish().transform((tags) => new Map(Object.entries(tags ?? {}))),
  attributes: z
    .object({ enabled: z.boolean().nullish(), created: seconds, updated: seconds, exp: seconds, nbf: seconds })
    .nullish(),
});

/** The members are in the order in which External Secrets Operator writes them. */
const publicKey = z.object({
  kid: text,
  kty: text,
  key_ops: z.array(z.string()).nullish(),
  n: text,
  e: text,
  crv: text,
  x: text,
  y: text,
});

export type VaultObject = z.infer<typeof described> & {
  content: Buffer;
  contentType?: string | null | undefined;
  key?: z.infer<typeof publicKey>;
};

export const shapes: Record<Kind, z.ZodType<VaultObject>> = {
  secret: described
    .extend({ value: z.string(), contentType: text })
    .transform(({ value, ...rest }) => ({ ...rest, content: Buffer.from(value) })),
  cert: described
    .extend({ cer: z.string() })
    .transform(({ cer, ...rest }) => ({ ...rest, content: Buffer.from(cer, "base64") })),
  key: described.extend({ key: publicKey }).transform((object) => ({
    ...object,
    content: Buffer.from(JSON.stringify(object.key, (_name, value: unknown) => value ?? undefined)),
  })),
};

export function splitKey(key: string): { kind: Kind; name: string } {
  const [kind = "", name = ""] = key.includes("/") ? key.split("/") : ["secret", key];
  if (kind === "secret" || kind === "cert" || kind === "key") return { kind, name };
  throw new Problem("InvalidSpec", "a key is NAME, secret/NAME, cert/NAME or key/NAME. Correct its prefix.");
}

const select = (value: Buffer, path: string) => byPath(value, path) ?? byPath(value, path.replaceAll(".", "\\."));

function onlySecrets(): never {
  throw new Problem("Unsupported", "extract does not take a certificate or a key. Use data[].");
}

export function contentOf(kind: Kind, { content, key }: VaultObject, sortsMembers = false): RemoteSecret {
  if (kind === "secret") return documentOf(content, undefined, select);
  if (!key) return { ...opaqueValue(content), fields: onlySecrets };
  const json = sortsMembers ? Buffer.from(canonical(jsonOf(JSON.parse(content.toString()) as object))) : content;
  return { ...documentOf(json, undefined, select), fields: onlySecrets };
}

const DATES = { created: "created", updated: "updated", exp: "expires", nbf: "notBefore" } as const;

/** A tag by its name, or `TAG.PATH` into a tag's JSON. */
function tagAt(tags: ReadonlyMap<string, string>, property: string): Buffer | undefined {
  const literal = tags.get(property);
  if (literal !== undefined) return Buffer.from(literal);
  const [name = "", ...path] = property.split(".");
  const tag = tags.get(name);
  return tag === undefined ? undefined : select(Buffer.from(tag), path.join("."));
}

/** A tag that holds an object of strings gives one key for each member. */
function flattened(name: string, tag: string): [string, string][] {
  const json = parseJson(tag);
  const fields = json === "null" ? [] : members(json);
  if (!fields || [...fields].some(([, value]) => value[0] !== '"' && value !== "null")) return [[name, tag]];
  return Array.from(fields, ([member, value]) => [`${name}_${member}`, textOf(value)]);
}

export function metadataOf(key: string, object: VaultObject, withDates: boolean): RemoteSecret {
  const { kind, name } = splitKey(key);
  const tags = new Map(object.tags);
  for (const [field, label] of withDates ? Object.entries(DATES) : []) {
    const time = object.attributes?.[field as keyof typeof DATES];
    if (typeof time === "number") tags.set(`attribute.${label}`, timestamp(time * 1000));
  }
  return {
    whole: () => Buffer.from(canonical(stringsOf(tags), true)),
    property: (property) => tagAt(tags, property),
    fields(property) {
      if (kind !== "secret") onlySecrets();
      const all = new Map([...tags].flatMap(([tag, value]) => flattened(`${name}_${tag}`, value)));
      if (!property) return mapValues(all, (value) => Buffer.from(value));
      const chosen = `${key}_${property}`;
      return tagAt(tags, property) && new Map([[chosen, tagAt(all, chosen) ?? Buffer.alloc(0)]]);
    },
  };
}
