// What an object refers to, and whether we can serve that. It needs no cluster, so the CLI uses it too.
import type { TargetKind } from "../../converge/target.ts";
import { Problem } from "../../problem.ts";
import type { ExternalSecretSpec } from "./api/external-secret.ts";
import { parse } from "./api/read.ts";
import type { GeneratorRef, StoreRef } from "./api/references.ts";
import type { Declared } from "./api/resources.ts";
import { clusterGeneratorSpec, storeSpec, type StoreSpec } from "./api/store.ts";
import type { GeneratorDefinition } from "./generators/generator.ts";
import { generators } from "./generators/index.ts";
import { providers } from "./providers/index.ts";
import type { ProviderDefinition } from "./providers/provider.ts";

export const unsupported = (what: string): Problem =>
  new Problem(
    "Unsupported",
    `Sealwright does not support ${what}. Leave it to External Secrets Operator with --leave-unsupported.`,
  );

export const OTHER_TARGET = "target.manifest for anything but a v1 ConfigMap";

/** Nothing for a target that we cannot write. */
export function targetKindOf({ target: { manifest } }: ExternalSecretSpec): TargetKind | undefined {
  if (!manifest) return "Secret";
  return manifest.apiVersion === "v1" && manifest.kind === "ConfigMap" ? "ConfigMap" : undefined;
}

export interface Store {
  /** The provider's. */
  name: string;
  spec: StoreSpec;
  definition: ProviderDefinition;
  config: unknown;
}

const stores = new WeakMap<Declared, Store>();

/** Throws a Problem whose reason is "Unsupported" for a provider or an auth method that we lack. */
export function readStore(object: Declared): Store {
  const known = stores.get(object);
  if (known) return known;
  const spec = parse(storeSpec, object.spec);
  const [chosen, ...others] = Object.entries(spec.provider).filter(([, config]) => config !== undefined);
  if (!chosen || others.length > 0) throw new Problem("InvalidSpec", "spec.provider needs exactly one provider.");
  const [name, written] = chosen;
  const definition = providers.get(name);
  const config = definition && parse(definition.schema, written, `spec.provider.${name}`);
  const lacking = definition?.unsupported?.(config);
  if (!definition || lacking) throw unsupported(lacking ?? `the provider "${name}"`);
  const store = { name, spec, definition, config };
  stores.set(object, store);
  return store;
}

export function generatorOfKind(kind: string): GeneratorDefinition {
  const definition = generators.get(kind);
  if (!definition) throw unsupported(`the generator "${kind}"`);
  return definition;
}

/** Unwraps a ClusterGenerator. Throws as `readStore` does. */
export function readGenerator(kind: string, object: Declared): { definition: GeneratorDefinition; spec: unknown } {
  const wrapper = kind === "ClusterGenerator" ? parse(clusterGeneratorSpec, object.spec) : undefined;
  const definition = generatorOfKind(wrapper?.kind ?? kind);
  const spec = wrapper
    ? parse(definition.schema, wrapper.generator[definition.field], `spec.generator.${definition.field}`)
    : parse(definition.schema, object.spec);
  const lacking = definition.unsupported?.(spec);
  if (lacking) throw unsupported(lacking);
  return { definition, spec };
}

export interface Named {
  kind: string;
  name: string;
}

export const storeNamed = ({ kind = "SecretStore", name = "" }: StoreRef = {}): Named => ({ kind, name });

/** The stores and generators that an ExternalSecret's entries really use. */
export function sourcesOf({ data = [], dataFrom = [], secretStoreRef }: ExternalSecretSpec): Named[] {
  const all = [...dataFrom, ...data].map(
    ({ sourceRef }): Named | GeneratorRef =>
      sourceRef?.generatorRef ?? storeNamed(sourceRef?.storeRef ?? secretStoreRef),
  );
  return [...new Map(all.map(({ kind, name }) => [`${kind}/${name}`, { kind, name }])).values()];
}

export const isStore = (kind: string): boolean => kind.endsWith("SecretStore");

/** Why a store or generator cannot be served, if that is for something that we lack. The object may be unknown. */
export function lackIn(kind: string, object: Declared | undefined): Problem | undefined {
  try {
    if (object && isStore(kind)) readStore(object);
    else if (object) readGenerator(kind, object);
    else if (!isStore(kind) && kind !== "ClusterGenerator") generatorOfKind(kind);
    return undefined;
  } catch (error) {
    return error instanceof Problem && error.reason === "Unsupported" ? error : undefined;
  }
}

/** The controller class that a store or generator asks for, if any. */
export function classOf({ spec }: Declared): string | undefined {
  const named = typeof spec === "object" && spec && "controller" in spec ? spec.controller : undefined;
  return typeof named === "string" && named ? named : undefined;
}
