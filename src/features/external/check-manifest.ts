// `sealwright check` on one object: its faults, and what would go wrong only once values are fetched.
import { intendedName } from "../../formats/spelling.ts";
import { isUnknown } from "../../inspect/checks/variables.ts";
import { error, warning, type Remark } from "../../inspect/finding.ts";
import type { Claim } from "../../inspect/inspector.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import type { Path } from "../../problem.ts";
import { absentGroups } from "../../template/pattern.ts";
import { checkTemplate } from "../../template/render.ts";
import type { ExternalSecretSpec, Rewrite } from "./api/external-secret.ts";
import { clusterExternalSecretSpec } from "./api/fan-out.ts";
import { peek } from "./api/read.ts";
import type { Declared } from "./api/resources.ts";
import { failureOf } from "./api/rules.ts";
import {
  externalSecretIn,
  faultsIn,
  isExternal,
  pushSecretIn,
  specPathOf,
  templatesIn,
  whyUnsupported,
} from "./checks.ts";
import { targetKindOf } from "./support.ts";

/** As the API server would store it, which drops each field that is null. */
function objectOf(manifest: Manifest): Declared {
  const text = JSON.stringify(
    { metadata: { name: "" }, ...manifest.object },
    function (this: unknown, _, value: unknown) {
      return Array.isArray(this) ? value : (value ?? undefined);
    },
  );
  return { metadata: { name: "" }, ...(JSON.parse(text) as object) };
}

const isOurs = ({ apiVersion }: Manifest): boolean => isExternal({ apiVersion, metadata: { name: "" } });

/** Nothing where `faultsIn` reports why that cannot be told. */
function unlessFaulty<T>(work: () => T[]): T[] {
  try {
    return work();
  } catch {
    return [];
  }
}

function* unfetchedKeys(root: Path, { data = [], dataFrom = [], target }: ExternalSecretSpec): Generator<Remark> {
  const fetched = data.map(({ secretKey }) => secretKey);
  if (dataFrom.length > 0 || fetched.length === 0 || fetched.some(isUnknown)) return;
  for (const [name, source, field] of templatesIn(target.template)) {
    const absent = unlessFaulty(() => checkTemplate(source, { name, dialect: "external" })).filter(
      // A key that is also named in quotes has been asked for with hasKey or index.
      ({ key, always }) => !fetched.includes(key) && (always || !source.includes(`"${key}"`)),
    );
    const read = absent.find(({ always }) => always) ?? absent[0];
    if (!read) continue;
    const compound = fetched.find((key) => key.startsWith(`${read.key}.`));
    const intended = compound ? `(index . "${compound}")` : intendedName(read.key, fetched);
    const cure = intended ? `Did you mean ${intended}?` : "Add it to data";
    const message = `template ${name} reads "${read.key}", which is not fetched. ${cure}`;
    yield {
      ...(read.always ? error : warning)("template", [...root, "target", "template", ...field], message),
      lacking: true,
    };
  }
}

function* rewriteFaults(field: Path, { regexp, transform }: Pick<Rewrite, "regexp" | "transform">): Generator<Remark> {
  const options = { name: "rewrite", dialect: "external" } as const;
  for (const { message } of failureOf(
    () => checkTemplate(transform?.template ?? "", options),
    (problem) => problem,
  ))
    yield error("template", [...field, "transform", "template"], message);
  if (!regexp || isUnknown(regexp.source)) return;
  for (const group of unlessFaulty(() => absentGroups(regexp.source, regexp.target))) {
    const [, number, rest] = /^(\d+)(\D.*)$/.exec(group) ?? [];
    const message = `the pattern has no group "${group}", so $${group} is empty`;
    const path = [...field, "regexp", "target"];
    yield rest
      ? error("invalid", path, `${message}. Write \${${number ?? ""}}${rest}`)
      : warning("invalid", path, message);
  }
}

export function* checkManifest(manifest: Manifest): Generator<Remark> {
  if (!isOurs(manifest)) return;
  const object = objectOf(manifest);
  const lack = whyUnsupported(object);
  if (lack) {
    yield warning("unsupported", ["spec"], lack);
    return;
  }
  for (const { reason, field = ["spec"], message } of faultsIn(object))
    yield error(reason === "TemplateError" ? "template" : "invalid", field, message);
  const [root, spec] = [specPathOf(object), externalSecretIn(object)?.spec];
  if (spec) yield* unfetchedKeys(root, spec);
  const [list, entries = []] = spec ? ["dataFrom", spec.dataFrom] : ["dataTo", pushSecretIn(object)?.dataTo];
  for (const [index, { rewrite = [] }] of entries.entries())
    for (const [step, each] of rewrite.entries()) yield* rewriteFaults([...root, list, index, "rewrite", step], each);
}

/** Which namespaces a ClusterExternalSecret's selectors pick cannot be told without a cluster. */
export function claimsOf(manifest: Manifest): Claim[] {
  const object = manifest.kind.endsWith("ExternalSecret") && isOurs(manifest) ? objectOf(manifest) : undefined;
  const spec = object && externalSecretIn(object)?.spec;
  const kind = spec && targetKindOf(spec);
  if (!kind || !["Owner", "Orphan"].includes(spec.target.creationPolicy)) return [];
  const parent = manifest.kind === "ClusterExternalSecret" ? peek(clusterExternalSecretSpec, object) : undefined;
  const ownName = parent?.externalSecretName ? ["spec", "externalSecretName"] : ["metadata", "name"];
  const path = spec.target.name ? ["spec", ...(parent ? ["externalSecretSpec"] : []), "target", "name"] : ownName;
  const namespaces = parent && (parent.namespaces ?? []).filter((namespace) => !isUnknown(namespace));
  // An export from a cluster has both a parent and its children.
  const owner = manifest.node(["metadata", "ownerReferences", 0, "kind"]);
  if (owner?.kind === "scalar" && owner.text === "ClusterExternalSecret") return [];
  return [{ kind, namespaces, name: manifest.text(path) ?? "", path }];
}
