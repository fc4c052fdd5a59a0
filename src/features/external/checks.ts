// What the CLI can say about this feature's objects without an operator: for `check`, `explain` and `migrate`.
import { problemOf } from "../../converge/errors.ts";
import { Problem, type Path } from "../../problem.ts";
import { checkTemplate } from "../../template/render.ts";
import { CREATE_PATHS, createAnnotation, listIn } from "./api/annotations.ts";
import { definitions } from "./api/definitions.ts";
import { externalSecretSpec, type ExternalSecretSpec, type Template } from "./api/external-secret.ts";
import { clusterExternalSecretSpec, clusterPushSecretSpec } from "./api/fan-out.ts";
import { pushSecretSpec, type PushSecretSpec } from "./api/push-secret.ts";
import { parse, peek } from "./api/read.ts";
import type { Declared } from "./api/resources.ts";
import { externalSecretFaults, failureOf, pushSecretFaults } from "./api/rules.ts";
import { leaseSettingsOf } from "./leases/settings.ts";
import {
  isStore,
  lackIn,
  OTHER_TARGET,
  readGenerator,
  readStore,
  sourcesOf,
  targetKindOf,
  unsupported,
  type Named,
} from "./support.ts";
import { createOptionsOf } from "./sync/create-options.ts";
import { checkPattern } from "../../template/pattern.ts";

/** Finds a store or generator that an object names. Kinds that begin with "Cluster" have no namespace. */
export type Lookup = (source: Named, namespace: string | undefined) => Declared | undefined;

export const isExternal = ({ apiVersion = "" }: Declared): boolean =>
  /^(generators\.)?external-secrets\.io\//.test(apiVersion);

const isGenerator = ({ apiVersion = "", kind }: Declared) =>
  apiVersion.startsWith("generators.") && kind !== "GeneratorState";

/** The ExternalSecret that the object is, or makes in each namespace. */
export function externalSecretIn(object: Declared): { spec: ExternalSecretSpec; annotated: Declared } | undefined {
  const spec = object.kind === "ExternalSecret" ? peek(externalSecretSpec, object) : undefined;
  if (spec) return { spec, annotated: object };
  const parent = object.kind === "ClusterExternalSecret" ? peek(clusterExternalSecretSpec, object) : undefined;
  return (
    parent && {
      spec: parent.externalSecretSpec,
      annotated: { metadata: { name: "", ...parent.externalSecretMetadata } },
    }
  );
}

export function pushSecretIn(object: Declared): PushSecretSpec | undefined {
  if (object.kind === "ClusterPushSecret") return peek(clusterPushSecretSpec, object)?.pushSecretSpec;
  return object.kind === "PushSecret" ? peek(pushSecretSpec, object) : undefined;
}

/** The stores and generators that the object names. Stores that a PushSecret picks by label are not among them. */
export function sourcesNamedBy(object: Declared): Named[] {
  const pulled = externalSecretIn(object);
  if (pulled) return sourcesOf(pulled.spec);
  const { secretStoreRefs = [], selector } = pushSecretIn(object) ?? {};
  const stores = secretStoreRefs.flatMap(({ kind, name }) => (name ? [{ kind, name }] : []));
  return selector?.generatorRef
    ? [...stores, { kind: selector.generatorRef.kind, name: selector.generatorRef.name }]
    : stores;
}

/** Each Go template that is written in a `template` block, with its name and its field. */
export function templatesIn(template: Template | undefined): [name: string, source: string, field: Path][] {
  const sources = (template?.templateFrom ?? []).map(({ literal = "" }, index): [string, string, Path] => [
    `templateFrom[${index}]`,
    literal,
    ["templateFrom", index],
  ]);
  const { labels, annotations } = template?.metadata ?? {};
  for (const [place, map] of Object.entries({
    data: template?.data,
    "metadata.labels": labels,
    "metadata.annotations": annotations,
  }))
    for (const [name, source] of Object.entries(map ?? {})) sources.push([name, source, [...place.split("."), name]]);
  return sources;
}

function* syntaxFaults(field: Path, template: Template | undefined): Generator<Problem> {
  for (const [name, source, path] of templatesIn(template))
    yield* failureOf(
      () => checkTemplate(source, { name, dialect: "external" }),
      ({ reason, message }) => new Problem(reason, message, [...field, ...path]),
    );
}

/** Where the object has the spec of an ExternalSecret or a PushSecret. */
export const specPathOf = ({ kind = "" }: Declared): Path =>
  ({ ClusterExternalSecret: ["spec", "externalSecretSpec"], ClusterPushSecret: ["spec", "pushSecretSpec"] })[kind] ?? [
    "spec",
  ];

const specSchemas = {
  ExternalSecret: externalSecretSpec,
  ClusterExternalSecret: clusterExternalSecretSpec,
  PushSecret: pushSecretSpec,
  ClusterPushSecret: clusterPushSecretSpec,
};

/** What is wrong with the object in itself, one sentence each. What we merely lack is for `whyUnsupported`. */
export function faultsIn(object: Declared): Problem[] {
  const { kind = "" } = object;
  if (whyUnsupported(object)) return [];
  try {
    const [, schema] = Object.entries(specSchemas).find(([name]) => name === kind) ?? [];
    if (schema) parse<unknown>(schema, object.spec);
    if (isGenerator(object)) readGenerator(kind, object);
    if (isStore(kind))
      readStore(object)
        .spec.conditions?.flatMap(({ namespaceRegexes = [] }) => namespaceRegexes)
        .forEach(checkPattern);
  } catch (error) {
    return [problemOf(error)];
  }
  const root = specPathOf(object);
  const inSpec = (...faults: Problem[]) =>
    faults.map(({ reason, message, field = [] }) => new Problem(reason, message, [...root, ...field]));
  const pushed = pushSecretIn(object);
  if (pushed) return inSpec(...pushSecretFaults(pushed), ...syntaxFaults(["template"], pushed.template));
  const { spec, annotated = object } = externalSecretIn(object) ?? {};
  if (!spec) return [];
  const creation = failureOf(
    () => [createAnnotation(annotated) !== undefined && createOptionsOf(annotated), leaseSettingsOf(annotated)],
    ({ reason, message }) =>
      new Problem(reason, `annotations: ${message}`, annotated === object ? ["metadata", "annotations"] : root),
  );
  return [
    ...inSpec(...externalSecretFaults(spec), ...syntaxFaults(["target", "template"], spec.target.template)),
    ...creation,
  ];
}

/** Why Sealwright cannot serve the object: a provider, auth method, generator, target or kind that it lacks. */
export function whyUnsupported(object: Declared, lookup: Lookup = () => undefined): string | undefined {
  const { kind = "", metadata } = object;
  if (isStore(kind) || isGenerator(object)) return lackIn(kind, object)?.message;
  if (!definitions.some(({ resource }) => resource.kind === kind)) return unsupported(`the kind ${kind}`).message;
  const pulled = externalSecretIn(object);
  if (pulled && !targetKindOf(pulled.spec)) return unsupported(OTHER_TARGET).message;
  for (const source of sourcesNamedBy(object)) {
    const lack = lackIn(source.kind, lookup(source, metadata.namespace));
    if (lack) return `${source.kind} "${source.name}": ${lack.message}`;
  }
  return undefined;
}

/** Whether this store or generator works only if its consumers' namespaces are in `--operator-identity-namespaces`. */
export function needsOperatorIdentity(object: Declared): boolean {
  const { kind = "" } = object;
  if (kind === "ClusterSecretStore" || whyUnsupported(object) !== undefined || faultsIn(object).length > 0)
    return false;
  if (isGenerator(object)) {
    const { definition, spec } = readGenerator(kind, object);
    return definition.usesOperatorIdentity?.(spec) ?? false;
  }
  const store = isStore(kind) ? readStore(object) : undefined;
  return store?.definition.usesOperatorIdentity?.(store.config) ?? false;
}

/** Whether the object asks for missing values to be created. */
export function asksToCreate(object: Declared): boolean {
  const annotated = externalSecretIn(object)?.annotated;
  return annotated !== undefined && createAnnotation(annotated) === "true";
}

/** Why that cannot work, where the stores' manifests show it. What an identity may write shows only when it tries. */
export function whyCannotCreate(object: Declared, lookup: Lookup): string | undefined {
  for (const source of asksToCreate(object) ? sourcesNamedBy(object) : []) {
    const store = isStore(source.kind) ? lookup(source, object.metadata.namespace) : undefined;
    if (!store || lackIn(source.kind, store) || faultsIn({ ...store, kind: source.kind }).length > 0) continue;
    const { definition, config } = readStore(store);
    const unlisted = source.kind === "ClusterSecretStore" && !listIn(store, CREATE_PATHS)?.length;
    const why = definition.cannotCreate?.(config) ?? (unlisted && `it needs the annotation ${CREATE_PATHS}`);
    if (why) return `${source.kind} "${source.name}" cannot create values: ${why}.`;
  }
  return undefined;
}
