// A KMS credential opens as much as a key store does, so the Secrets that a config names are key material.
import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { CONFIGS, type Config } from "./schema.ts";

/** Reads any part of a config, valid or not: a mistake in one provider must not expose the credentials of another. */
function secretsNamedIn(part: unknown): unknown[] {
  if (typeof part !== "object" || part === null) return [];
  return Object.entries(part).flatMap(([field, value]: [string, { name?: unknown } | null]) =>
    field === "secretKeyRef" || field === "keyStore" ? [value?.name] : secretsNamedIn(value),
  );
}

export function guardSecretsOf(runtime: Runtime, configs: Cache<Config>): void {
  runtime.guard.protect(({ namespace, name }) =>
    [...configs.values(namespace)].some(({ providers }) => secretsNamedIn(providers).includes(name)),
  );
}

/** Covers every served namespace, since secreter or another install may keep its configs in any of them. */
export function watchKeys(runtime: Runtime): void {
  guardSecretsOf(runtime, runtime.watch<Config>(CONFIGS, { optional: true }));
}
