// What `encrypt` and `update` share: the config, and the flags for it and for the output.
import { Option, type Command } from "commander";
import type { Condition } from "../converge/status.ts";
import { encrypterFor } from "../features/encrypted/encrypt.ts";
import { CONFIGS, type Config } from "../features/encrypted/schema.ts";
import { messageOf } from "../formats/text.ts";
import { InputError } from "../manifests/error.ts";
import { readManifests } from "../manifests/manifest.ts";
import { toJson, toYaml, type Format } from "../manifests/print.ts";
import { UsageError, warn } from "./terminal.ts";

export interface EncryptionOptions {
  config: string;
  filename: string;
  output: Format;
}

export const withEncryptionFlags = (command: Command, input: string): Command =>
  command
    .requiredOption("-c, --config <file>", "the SecretEncryptionConfig, with its status; - for standard input")
    .requiredOption("-f, --filename <file>", `${input}; - for standard input`)
    .addOption(new Option("-o, --output <format>", "the format").choices(["yaml", "json"]).default("yaml"));

export async function loadConfig({ config: path, filename }: EncryptionOptions) {
  if (path === "-" && filename === "-")
    throw new UsageError("only one of --config and --filename can be standard input");
  const [manifest, second] = (await readManifests(path)).filter(({ kind }) => kind === CONFIGS.kind);
  if (!manifest) throw new InputError(path, undefined, `there is no ${CONFIGS.kind} in it`);
  if (second) throw second.error([], `this is a second ${CONFIGS.kind}. Give just one`);
  const name = manifest.text(["metadata", "name"]);
  if (!name) throw manifest.error(["metadata"], "the config has no name");
  const conditions = (manifest.value.status as Config["status"] | null)?.conditions;
  const failure = [conditions ?? []]
    .flat()
    .find((each?: Condition) => each?.type === "Ready" && each.status === "False");
  const cause = failure?.message ?? failure?.reason ?? "";
  if (/^KeyStore(Missing|Damaged)$/.test(failure?.reason ?? ""))
    throw manifest.error(["status"], `the config has lost a key, so what is encrypted now might never open: ${cause}`);
  if (failure) warn(`the config is not Ready: ${cause}`);
  const config: Config = {
    metadata: { name },
    providers: manifest.value.providers,
    status: { publicKey: manifest.text(["status", "publicKey"]) },
  };
  const encrypt = await encrypterFor(config).catch((error: unknown) => {
    throw manifest.error([], messageOf(error));
  });

  async function encryptAll(values: ReadonlyMap<string, Uint8Array>): Promise<Record<string, string>> {
    const entries: [string, string][] = [];
    for (const [key, value] of [...values].sort(([a], [b]) => (a < b ? -1 : 1)))
      entries.push([key, await encrypt(value)]);
    return Object.fromEntries(entries);
  }
  return { name, encryptAll };
}

export const formatted = (object: unknown, format: Format): string =>
  format === "yaml" ? toYaml(object) : `${toJson(object, "  ")}\n`;
