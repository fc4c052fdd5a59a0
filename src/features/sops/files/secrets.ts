// The Secrets in an opened file, and where each keeps a value.
import { isUtf8 } from "node:buffer";
import type { Manifest } from "../../../manifests/manifest.ts";
import { isSecret } from "../../../manifests/secret.ts";
import type { Path } from "../../../problem.ts";
import type { Rule } from "../format/rule.ts";
import { keysOf, type Tree } from "../format/values.ts";
import { SOPS_SECRETS } from "../schema.ts";
import { childOf, templatesIn, VALUE_FIELDS } from "../templates.ts";
import type { Change } from "./edit.ts";
import { within } from "./sops-file.ts";

/** A Secret, or one template of a SopsSecret. */
export interface SecretInFile {
  kind: keyof typeof VALUE_FIELDS;
  name: string | undefined;
  namespace: string | undefined;
  document: Manifest;
  tree: Tree;
  path: Path;
}

export const isSopsSecret = ({ kind, apiVersion }: Pick<Manifest, "kind" | "apiVersion">): boolean =>
  kind === SOPS_SECRETS.kind && apiVersion.startsWith(`${SOPS_SECRETS.group}/`);

export function textIn(tree: Tree, ...path: string[]): string | undefined {
  const value = childOf(tree, path);
  return value && "bytes" in value ? value.bytes.toString() : undefined;
}

export function secretsIn(trees: ReadonlyMap<Manifest, Tree>): SecretInFile[] {
  return [...trees].flatMap(([document, tree]): SecretInFile[] => {
    // With sops' default rule, even these are encrypted.
    const type = { kind: textIn(tree, "kind") ?? "", apiVersion: textIn(tree, "apiVersion") ?? "" };
    const common = { document, tree, namespace: textIn(tree, "metadata", "namespace") };
    if (isSecret(type)) return [{ ...common, kind: "Secret", name: textIn(tree, "metadata", "name"), path: [] }];
    const templates = isSopsSecret(type) ? within(document, () => templatesIn(tree)) : [];
    return [...templates].map(([name, path]) => ({ ...common, kind: "SopsSecret", name, path }));
  });
}

/** The places that hold a key's value, the one that counts first. */
export const placesOf = ({ kind, document, path }: SecretInFile, key: string): Path[] =>
  VALUE_FIELDS[kind]
    .map((field) => [...path, field, key])
    .filter((place) => document.node(place))
    .reverse();

export const keysIn = ({ kind, document, path }: SecretInFile): string[] => [
  ...new Set(VALUE_FIELDS[kind].flatMap((field) => document.keys([...path, field]))),
];

/** A value stays in its field, and a new one joins the others. Bytes that are not text can only be under `data`. */
export function changesToSet(secret: SecretInFile, rule: Rule, key: string, value: Buffer): Change[] {
  const { document, path } = secret;
  const places = placesOf(secret, key);
  const fields = isUtf8(value) ? ["stringData", "data"] : ["data"];
  const field =
    fields.find((name) => name === places[0]?.at(-2)) ??
    fields.find((name) => document.node([...path, name])) ??
    fields.find((name) => rule.encrypts(keysOf([...path, name, key]))) ??
    "data";
  return [
    { path: [...path, field, key], value: field === "data" ? Buffer.from(value.toString("base64")) : value },
    ...places.filter((place) => place.at(-2) !== field).map((place) => ({ path: place, value: null })),
  ];
}
