// The top-level `sops` entry of a file.
import * as z from "zod";
import { Problem } from "../../../problem.ts";
import type { KeySource } from "../keys/names.ts";
import { ruleOf, RULES, type Rule } from "./rule.ts";
import { describePath } from "./values.ts";

/** The data key, or a share of it, wrapped for one key. */
export interface Recipient {
  source: KeySource | "pgp" | "hckms";
  /** As .sops.yaml spells it. For age it is only a label, which proves nothing. */
  name: string;
  enc: string;
  context?: Record<string, string> | null | undefined;
}

export interface Metadata {
  rule: Rule;
  /** Any one recipient opens its group. With several groups, each holds a Shamir share. */
  groups: Recipient[][];
  threshold: number;
  mac: string;
  lastModified: string;
  macOnlyEncrypted: boolean;
}

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
const listOf = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .array(z.object({ enc: text, ...shape }))
    .nullish()
    .transform((items) => items ?? []);

const group = z.object({
  age: listOf({ recipient: text }),
  kms: listOf({ arn: text, role: text, context: z.record(z.string(), z.string()).nullish() }),
  gcp_kms: listOf({ resource_id: text }),
  azure_kv: listOf({ vault_url: text, name: text, version: text }),
  hc_vault: listOf({ vault_address: text, engine_path: text, key_name: text }),
  pgp: listOf({ fp: text }),
  hckms: listOf({ key_id: text }),
});

const entrySchema = group.extend({
  ...(Object.fromEntries(RULES.map((name) => [name, text])) as Record<(typeof RULES)[number], typeof text>),
  key_groups: z.array(group).nullish(),
  shamir_threshold: z.coerce.number().int().min(0).nullish(),
  mac: text,
  lastmodified: text,
  mac_only_encrypted: z.union([z.boolean(), z.stringbool()]).nullish(),
});

/** Joins the parts of a URL, whatever slashes they start or end with. */
export const joinUrl = (...parts: string[]): string =>
  parts
    .map((part) => part.replace(/^\/|\/$/g, ""))
    .filter(Boolean)
    .join("/");

export const awsName = (arn: string, role: string | undefined): string => (role ? `${arn}+${role}` : arn);

function recipientsOf(lists: z.infer<typeof group>): Recipient[] {
  const from = <Source extends keyof typeof lists>(
    source: Source,
    nameOf: (entry: (typeof lists)[Source][number]) => string,
  ): Recipient[] =>
    lists[source].map((entry) => ({
      source,
      name: nameOf(entry).trim(),
      enc: entry.enc,
      context: "context" in entry ? entry.context : undefined,
    }));
  return [
    ...from("age", ({ recipient }) => recipient),
    ...from("kms", ({ arn, role }) => awsName(arn, role)),
    ...from("gcp_kms", (key) => key.resource_id),
    ...from("azure_kv", (key) => joinUrl(key.vault_url, "keys", key.name, key.version)),
    ...from("hc_vault", (key) => joinUrl(key.vault_address, "v1", key.engine_path, "keys", key.key_name)),
    ...from("pgp", ({ fp }) => fp),
    ...from("hckms", (key) => key.key_id),
  ];
}

export const NOT_ENCRYPTED = "it has no sops entry. Encrypt it with: sops encrypt --encrypted-suffix Templates -i FILE";

export function readMetadata(value: unknown): Metadata {
  if (value === undefined) throw new Problem("InvalidSpec", NOT_ENCRYPTED);
  const { data: entry, error } = entrySchema.safeParse(value);
  if (!entry) {
    const path = ["sops", ...(error.issues[0]?.path ?? []).map(String)];
    throw new Problem("InvalidSpec", `${describePath(path)} is malformed. Restore it from Git.`, path);
  }
  const own = recipientsOf(entry);
  const groups = own.length > 0 ? [own] : (entry.key_groups ?? []).map(recipientsOf);
  if (groups.flat().length === 0)
    throw new Problem("InvalidSpec", "sops names no recipient, so no key can open it. Encrypt it again.", ["sops"]);
  return {
    rule: ruleOf(entry),
    groups,
    threshold: groups.length === 1 ? 1 : entry.shamir_threshold || groups.length,
    mac: entry.mac,
    lastModified: entry.lastmodified,
    macOnlyEncrypted: entry.mac_only_encrypted ?? false,
  };
}
