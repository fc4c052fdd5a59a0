// Release 0.1.0 left to External Secrets Operator what it lacked. An upgrade must not take any of that away unasked.
import * as z from "zod";
import type { Declared } from "./api/resources.ts";
import { isStore } from "./support.ts";

const FIRST_PROVIDERS = ["aws", "fake", "kubernetes", "openBao", "vault"];
const FIRST_GENERATORS = ["Password", "UUID", "SSHKey", "VaultDynamicSecret", "ECRAuthorizationToken"];
const FIRST_VAULT_METHODS = ["tokenSecretRef", "appRole", "kubernetes", "ldap", "userPass", "jwt", "cert"];

const anyObject = z.record(z.string(), z.unknown());

/** The spec is not validated, since a faulty object of a later kind is the other controller's too. */
const fieldsAt = (value: unknown, ...path: string[]): Record<string, unknown> =>
  path.reduce((fields, name) => anyObject.safeParse(fields[name]).data ?? {}, anyObject.safeParse(value).data ?? {});

function vaultMethodIn(config: unknown): string | undefined {
  const auth = fieldsAt(config, "auth");
  const method = [...FIRST_VAULT_METHODS, "iam", "gcp"].find((name) => auth[name]);
  return method && !FIRST_VAULT_METHODS.includes(method) ? `vault-${method}` : undefined;
}

/** The name by which `--also-serve` knows a store or generator, if release 0.1.0 lacked it. The object may be unknown. */
export function additionIn(kind: string, object: Declared | undefined): string | undefined {
  const spec = fieldsAt(object?.spec);
  if (isStore(kind)) {
    const provider = fieldsAt(spec.provider);
    const later = Object.keys(provider).find((name) => !FIRST_PROVIDERS.includes(name));
    return later ?? vaultMethodIn(provider.vault ?? provider.openBao);
  }
  const isWrapped = kind === "ClusterGenerator";
  const name = isWrapped ? spec.kind : kind;
  if (typeof name === "string" && !FIRST_GENERATORS.includes(name)) return name;
  return vaultMethodIn((isWrapped ? fieldsAt(spec.generator, "vaultDynamicSecretSpec") : spec).provider);
}
