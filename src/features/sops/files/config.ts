// The recipients that .sops.yaml wants for a file.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { InputError } from "../../../manifests/error.ts";
import { readSource } from "../../../manifests/files.ts";
import { parseDocuments } from "../../../manifests/parse.ts";
import { Problem } from "../../../problem.ts";
import { matchesPattern } from "../../../template/pattern.ts";
import { awsName, joinUrl } from "../format/metadata.ts";
import { describePath } from "../format/values.ts";
import { textsOf } from "./sops-file.ts";

const optional = z.string().nullish();
const names = z
  .union([z.string(), z.array(z.string())])
  .nullish()
  .transform((given) => [given ?? []].flat().flatMap((each) => each.split(",")));
const keys = <Key>(key: z.ZodType<Key>, nameOf: (key: Key) => string) =>
  z
    .array(key)
    .nullish()
    .transform((given) => (given ?? []).map(nameOf));

const group: z.ZodType<string[]> = z
  .object({
    age: names,
    pgp: names,
    hc_vault: names,
    kms: keys(z.object({ arn: z.string(), role: optional }), ({ arn, role }) => awsName(arn, role ?? "")),
    gcp_kms: keys(z.object({ resource_id: z.string() }), (key) => key.resource_id),
    hckms: keys(z.object({ key_id: z.string() }), (key) => key.key_id),
    azure_keyvault: keys(z.object({ vaultUrl: z.string(), key: z.string(), version: optional }), (key) =>
      joinUrl(key.vaultUrl, "keys", key.key, key.version ?? ""),
    ),
    merge: z.array(z.lazy(() => group)).nullish(),
  })
  .transform((lists) => Object.values(lists).flatMap((list) => list?.flat() ?? []));

const creationRule = z
  .object({
    path_regex: optional,
    key_groups: z.array(group).nullish(),
    ...{ age: names, pgp: names, kms: names, gcp_kms: names, hckms: names },
    ...{ azure_keyvault: names, hc_vault_transit_uri: names },
  })
  .transform(({ path_regex, key_groups, ...lists }) => ({
    pattern: path_regex ?? "",
    groups: (key_groups?.length ? key_groups : [Object.values(lists).flat()]).map((each) =>
      each.map((name) => joinUrl(name.trim())).filter(Boolean),
    ),
  }));

const configSchema = z.object({ creation_rules: z.array(creationRule).nullish() }).nullable();

const configs = new Map<string, Promise<z.infer<typeof creationRule>[]>>();

async function readRules(path: string) {
  const { data, error } = configSchema.safeParse(textsOf(parseDocuments(await readSource(path))[0]));
  if (!error) return data?.creation_rules ?? [];
  throw new InputError(
    path,
    undefined,
    `${describePath(error.issues[0]?.path.map(String) ?? []) || "it"} is malformed`,
  );
}

function nearestConfig(folder: string): string | undefined {
  const path = join(folder, ".sops.yaml");
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : nearestConfig(dirname(folder));
}

/** By `SOPS_CONFIG`, else by the .sops.yaml nearest above the file. Nothing if there is none, or no rule matches. */
export async function wantedRecipients(file: string): Promise<{ config: string; groups: string[][] } | undefined> {
  const found = process.env.SOPS_CONFIG || nearestConfig(dirname(resolve(file)));
  if (!found) return undefined;
  const config = relative(".", found);
  const rules = configs.get(config) ?? readRules(config);
  configs.set(config, rules);
  const path = relative(dirname(found), file).replaceAll(sep, "/");
  try {
    const rule = (await rules).find(({ pattern }) => matchesPattern(pattern, path));
    return rule && { config, groups: rule.groups };
  } catch (error) {
    throw error instanceof Problem ? new InputError(config, undefined, `path_regex ${error.message}`) : error;
  }
}
