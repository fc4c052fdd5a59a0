// An operator with a namespace to itself, so that tests of its keys can share one cluster.
import { generateIdentity, identityToRecipient } from "age-encryption";
import { expect } from "vitest";
import { workspace } from "../cli/workspace.ts";
import { certificateOf, KEY_LABEL, sealedSecret } from "../sealed/sealing.ts";
import { eventually, secretWith, startOperator, textOf } from "../support/index.ts";

export const BACKUP = "sealwright-key-backup";

export async function ageKey() {
  const identity = await generateIdentity();
  return { identity, recipient: await identityToRecipient(identity) };
}

/** Makes a Transit key, and gives its URI. */
export async function transitKey({ vault }, name) {
  await vault.request("POST", `transit/keys/${name}`, {});
  return `hashivault://${name}`;
}

export const vaultEnv = ({ vault }) => ({ VAULT_ADDR: vault.url, VAULT_TOKEN: vault.token });

export const isClear = (secret) => JSON.stringify(textOf(secret)).includes("PRIVATE KEY");

/** A certificate's time is in whole seconds, and the newest key is the one that seals. */
export async function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  await eventually(() => Date.now() >= (second + 1) * 1000);
}

/** @param env for the operator and the CLI alike. */
export async function scene(cluster, env = {}, name = undefined) {
  const home = await cluster.namespace(name ? { name } : {});
  const files = workspace({}, { ...cluster.env, ...env });
  const there = `--controller-namespace ${home} --key-namespace ${home}`;
  const settings = (args, { env: more = {}, ...options } = {}) => ({
    args: ["--features=sealed", `--namespaces=${home}`, `--key-namespace=${home}`, ...args],
    env: { POD_NAMESPACE: home, ...env, ...more },
    ...options,
  });
  const s = {
    ...files,
    home,
    operator: undefined,
    /** Starts the operator, or starts it again with these flags. */
    async run(args = [], options = undefined) {
      if (s.operator) await s.operator.restart(settings(args, options));
      else s.operator = await startOperator(cluster, settings(args, options));
      return s.operator;
    },
    keys: (line, options?) => files.cli(`keys ${line} ${there}`, options),
    keysOk: (line, options?) => files.ok(`keys ${line} ${there}`, options),
    listed: async (flags = "") => JSON.parse(await s.keysOk(`list -o json${flags}`)).keys,
    stored: () => cluster.list("Secret", home, { labelSelector: KEY_LABEL }),
    published: async () => (await cluster.get("ConfigMap", home, "sealwright-certificate"))?.data,
    /** Seals and applies a value, saves the manifest as NAME.json, and waits for its Secret. */
    async seal(name, value = name) {
      const object = sealedSecret(await certificateOf(s.operator), home, name, { a: value });
      files.write(`${name}.json`, JSON.stringify(object));
      await cluster.apply(object);
      await secretWith(cluster, home, name, { a: value });
    },
    /** Proves that the operator can decrypt now, by having it make the Secret again. */
    async opens(name, value = name) {
      await cluster.delete("Secret", home, name);
      await secretWith(cluster, home, name, { a: value });
    },
    /** Has the operator make a key, and waits until it seals with it. */
    async renew() {
      const before = await eventually(async () => (await s.published()) ?? false);
      await nextSecond();
      process.kill(s.operator.pid, "SIGUSR1");
      await eventually(async () => expect(await s.published()).not.toEqual(before));
    },
    /** The cause that the alert would give, or "". */
    cause: async () =>
      /^sealwright_key_wrap_failing\{cause="(.*)"\} 1$/m.exec(await (await fetch(s.operator.metricsUrl)).text())?.[1] ??
      "",
  };
  return s;
}
