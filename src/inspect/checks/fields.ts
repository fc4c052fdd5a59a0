// What the API server would refuse under Sealwright's CRDs: an unknown version or field, and bad metadata.
import { decodeBase64 } from "../../formats/base64.ts";
import { intendedName } from "../../formats/spelling.ts";
import { crdOf, type Definition, type Schema } from "../../kube/crd.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { isSecret } from "../../manifests/secret.ts";
import type { Node } from "../../manifests/tree.ts";
import type { Path } from "../../problem.ts";
import { error, warning, type Remark } from "../finding.ts";
import type { Role } from "./kustomizations.ts";
import { isUnknown } from "./variables.ts";

const ANY: Schema = { "x-kubernetes-preserve-unknown-fields": true };
const TEXTS: Schema = { additionalProperties: { type: "string" } };
const anyOf = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, ANY]));

const METADATA: Schema = {
  properties: {
    ...anyOf("name generateName namespace uid resourceVersion generation selfLink creationTimestamp deletionTimestamp"),
    ...anyOf("deletionGracePeriodSeconds finalizers ownerReferences managedFields"),
    labels: TEXTS,
    annotations: TEXTS,
  },
};
/** `sops` is removed on decryption, and a status is never applied. */
const ENVELOPE = { ...anyOf("apiVersion kind sops status"), metadata: METADATA };
const SECRET: Schema = { properties: { ...anyOf("type immutable"), data: TEXTS, stringData: TEXTS } };

const schemas = new WeakMap<Definition, Schema>();

function schemaOf(definition: Definition): Schema {
  const schema = schemas.get(definition) ?? crdOf(definition).spec.versions[0]?.schema.openAPIV3Schema ?? ANY;
  schemas.set(definition, schema);
  return schema;
}

const spelt = (path: Path): string =>
  path.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");

/** Where a field of this name belongs, if that is at most two levels further in. */
function placeOf(name: string, { properties = {} }: Schema, depth = 2): Path | undefined {
  if (Object.hasOwn(properties, name)) return [name];
  for (const [field, schema] of depth > 0 ? Object.entries(properties) : []) {
    const rest = placeOf(name, schema, depth - 1);
    if (rest) return [field, ...rest];
  }
  return undefined;
}

function unknownField(name: string, parent: Schema, path: Path): Remark {
  const [intended, place] = [intendedName(name, Object.keys(parent.properties ?? {})), placeOf(name, parent)];
  const cure = place
    ? `Move it to ${spelt([...path, ...place])}`
    : intended
      ? `Did you mean ${intended}?`
      : "Check the spelling and the indentation";
  // A line that lost its indentation or its colon may hold a password.
  const field = (place ?? intended) ? spelt([...path, name]) : `this field of ${spelt(path) || "the object"}`;
  return error("invalid", [...path, name], `${field} is unknown, so it is refused or dropped. ${cure}`);
}

function* walk(node: Node, schema: Schema, path: Path): Generator<Remark> {
  if (node.kind === "scalar") {
    if (schema.type === "string" && node.value !== null && typeof node.value !== "string")
      yield error("invalid", path, `${spelt(path)} must be text: quote it`);
  } else if (node.kind === "sequence") {
    for (const [index, item] of node.items.entries()) yield* walk(item, schema.items ?? ANY, [...path, index]);
  } else {
    const { properties = {}, additionalProperties: others } = schema;
    for (const [name, { value }] of node.entries) {
      const known = Object.hasOwn(properties, name) ? properties[name] : typeof others === "object" && others;
      if (known) yield* walk(value, known, [...path, name]);
      // A name with $ in front directs a kustomize patch.
      else if (
        schema.properties &&
        !schema["x-kubernetes-preserve-unknown-fields"] &&
        !/^\$/.test(name) &&
        !isUnknown(name)
      )
        yield unknownField(name, schema, path);
    }
  }
}

function* checkNames(manifest: Manifest): Generator<Remark> {
  for (const [field, form] of [
    ["name", /^(?!.{254})[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/],
    ["namespace", /^(?!.{64})[a-z0-9]([-a-z0-9]*[a-z0-9])?$/],
  ] as const) {
    const node = manifest.node(["metadata", field]);
    // Any other character shows that a script fills the name in.
    if (node?.kind === "scalar" && /^[\w.-]+$/.test(node.text) && /[a-z]/.test(node.text) && !form.test(node.text))
      yield error("invalid", ["metadata", field], `a ${field} must be lower-case letters and digits, with - between`);
  }
}

/** Outside a kustomization's resources, such an object may be a test's expectation, or another tool's patch. */
function* checkIdentity(manifest: Manifest, version: string, { is }: Role): Generator<Remark> {
  const remark = is === "resource" || is === "base" ? error : warning;
  const { kind, apiVersion } = manifest;
  const isNamed = ["name", "generateName"].some((field) => {
    const node = manifest.node(["metadata", field]);
    return node && (node.kind !== "scalar" || (node.value ?? "") !== "");
  });
  if (apiVersion && !isNamed) yield remark("invalid", ["metadata"], `this ${kind} has no metadata.name`);
  if (!apiVersion && isNamed) yield remark("invalid", ["kind"], `this ${kind} has no apiVersion. Use ${version}`);
}

/** Only plain words and addresses are judged. Anything else may be for a script to replace. */
function* checkBase64(secret: Manifest): Generator<Remark> {
  const data = secret.node(["data"]);
  for (const [key, { value }] of data?.kind === "mapping" ? data.entries : []) {
    const text = value.kind === "scalar" && typeof value.value === "string" ? value.text : "";
    if (/^[a-z][\w.:/@-]*$/.test(text) && !isUnknown(text) && !decodeBase64(text))
      yield error("invalid", ["data", key], "this value is not base64. Encode it, or move it to stringData");
  }
}

/** The kind of the object's group that its own is a slip for. */
export function intendedKind({ kind, apiVersion }: Manifest, definitions: readonly Definition[]): string | undefined {
  const kinds = definitions.flatMap(({ resource }) =>
    apiVersion.startsWith(`${resource.group}/`) ? resource.kind : [],
  );
  return kinds.includes(kind) ? undefined : intendedName(kind, kinds);
}

export function* checkFields(manifest: Manifest, definitions: readonly Definition[], role: Role): Generator<Remark> {
  const { kind, apiVersion } = manifest;
  const group = apiVersion.split("/").at(-2) ?? "";
  const intended = intendedKind(manifest, definitions);
  if (intended) yield error("invalid", ["kind"], `there is no kind ${kind}. Did you mean ${intended}?`);
  // Other projects have kinds such as SecretStore and Password too.
  const definition = definitions.find(
    ({ resource }) =>
      resource.kind === kind && (intendedName(group, [resource.group]) ?? (!group && kind.includes("Secret"))),
  );
  if (!definition && !isSecret(manifest)) return;
  const { group: ours = "", version: main = "v1" } = definition?.resource ?? {};
  const served = [main, ...(definition?.otherVersions ?? [])].map((each) => (ours ? `${ours}/${each}` : each));
  if (apiVersion && !served.includes(apiVersion) && !isUnknown(apiVersion)) {
    yield error("invalid", ["apiVersion"], `${kind} is not served in this version. Use ${served[0] ?? ""}`);
    return;
  }
  const schema = definition ? schemaOf(definition) : SECRET;
  yield* walk(manifest.root, { ...schema, properties: { ...schema.properties, ...ENVELOPE } }, []);
  if (!definition) yield* checkBase64(manifest);
  // A patch's name is not applied.
  if (role.is === "patch") return;
  yield* checkIdentity(manifest, served[0] ?? "", role);
  yield* checkNames(manifest);
}
