// SOPS files, made by the real sops.
import { generateIdentity, identityToRecipient } from "age-encryption";
import { output, run } from "../support/run.ts";

const identity = await generateIdentity();
/** The key of the operator in the suites that all features share. */
export const AGE = { identity, recipient: await identityToRecipient(identity), env: { SOPS_AGE_KEY: identity } };

/** A key from the real age-keygen. `identity` is its whole file, comments included. */
export async function ageKey(...args) {
  const text = await output(run("age-keygen", args));
  return { identity: text, recipient: /public key: (\S+)/.exec(text)[1], env: { SOPS_AGE_KEY: text } };
}

export const sops = (args, { env, ...options } = {}) =>
  run("sops", args, { ...options, env: { SOPS_DISABLE_VERSION_CHECK: "1", ...AGE.env, ...env } });

export const encryptText = (input, args = ["--age", AGE.recipient], { name = "file.yaml", ...options } = {}) =>
  output(sops(["encrypt", ...args, "--filename-override", name], { input, ...options }));

export const plainSopsSecret = (metadata, secretTemplates, spec = {}) => ({
  apiVersion: "isindir.github.com/v1alpha3",
  kind: "SopsSecret",
  metadata,
  spec: { secretTemplates, ...spec },
});

/** @param keys sops' flags that name the recipients. */
export async function sopsSecret(
  metadata,
  templates,
  { keys = ["--age", AGE.recipient], rule = ["--encrypted-suffix", "Templates"], spec, env } = {},
) {
  const plain = JSON.stringify(plainSopsSecret(metadata, templates, spec));
  return JSON.parse(await encryptText(plain, [...keys, ...rule], { name: "file.json", env }));
}
