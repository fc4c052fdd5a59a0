// From a decrypted Secret, or template of one, to what the Secret holds.
import { pace } from "../../budget/current.ts";
import { decodeBase64 } from "../../formats/base64.ts";
import { Problem, type Path } from "../../problem.ts";
import type { Plaintext } from "./format/cipher.ts";
import type { Rule } from "./format/rule.ts";
import { decryptAt, describePath, keysOf, type Tree } from "./format/values.ts";

export interface SecretContent {
  type: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  data: Map<string, Buffer>;
}

export const TEMPLATES = ["spec", "secretTemplates"] as const;

/** The fields that hold values. Of two values for one key, the later field's wins. */
export const VALUE_FIELDS = { Secret: ["data", "stringData"], SopsSecret: ["stringData", "data"] } as const;

const NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

const invalid = (path: Path, why: string) => new Problem("InvalidSpec", `${describePath(path)} ${why}.`, path);

/** An unquoted 012345 was saved as 5349, and 1.50 as 1.5, so such a value is refused and not turned back into text. */
export const whyNotText = (type: Plaintext["type"]): string | undefined =>
  ["int", "float", "bool"].includes(type)
    ? `was written without quotes, so it is a${type === "int" ? "n" : ""} ${type} and not text. Set it again, in quotes or with sealwright set`
    : undefined;

export const childOf = (tree: Tree | undefined, path: Path): Tree | undefined =>
  path.reduce<Tree | undefined>((node, step) => {
    if (node instanceof Map) return node.get(String(step));
    return Array.isArray(node) ? node[Number(step)] : undefined;
  }, tree);

export function bytesAt(root: Tree, path: Path): Buffer | undefined {
  const value = childOf(root, path) ?? undefined;
  if (value instanceof Map || Array.isArray(value)) throw invalid(path, "must be text");
  const why = value && whyNotText(value.type);
  if (why) throw invalid(path, why);
  return value?.bytes;
}

function valuesAt(root: Tree, path: Path): [string, Buffer][] {
  const values = childOf(root, path) ?? new Map<string, Tree>();
  if (!(values instanceof Map)) throw invalid(path, 'must be a mapping of "key: value" lines');
  return [...values.keys()].flatMap((key) => {
    const bytes = bytesAt(root, [...path, key]);
    return bytes ? [[key, bytes]] : [];
  });
}

/** @param path where the Secret or the template is in the document. */
export function contentAt(root: Tree, path: Path, kind: keyof typeof VALUE_FIELDS): SecretContent {
  const data = new Map<string, Buffer>();
  for (const field of VALUE_FIELDS[kind])
    for (const [key, bytes] of valuesAt(root, [...path, field])) {
      const value = field === "data" ? decodeBase64(bytes.toString("latin1")) : bytes;
      if (!value) throw invalid([...path, field, key], "is not base64. Plain text belongs under stringData");
      data.set(key, value);
    }
  const metadata = kind === "Secret" ? [...path, "metadata"] : path;
  const texts = (field: string) =>
    Object.fromEntries(valuesAt(root, [...metadata, field]).map(([key, bytes]) => [key, bytes.toString()]));
  const type = bytesAt(root, [...path, "type"])?.toString() || "Opaque";
  return { type, labels: texts("labels"), annotations: texts("annotations"), data };
}

/** The place of each template of a SopsSecret, by its Secret's name. Of two with one name, the later counts. */
export function templatesIn(root: Tree): Map<string, Path> {
  const templates = childOf(root, TEMPLATES);
  if (!Array.isArray(templates) || templates.length === 0)
    throw invalid(TEMPLATES, "is missing or empty. Add a template");
  const places = new Map<string, Path>();
  for (const [index, template] of templates.entries()) {
    if (template && "type" in template && template.type === "comment") continue;
    const path = [...TEMPLATES, index, "name"];
    const name = bytesAt(root, path)?.toString() ?? "";
    if (!NAME.test(name))
      throw invalid(path, 'is not a name for a Secret. Use lower-case letters, digits, "-" and "."');
    places.set(name, path.slice(0, -1));
  }
  return places;
}

/**
 * The Secrets of a SopsSecret that the API server has stored. The MAC cannot be checked, since it depends on the order
 * of the file's lines, which is lost by now. Each value is authenticated by itself.
 */
export async function openTemplates(
  templates: unknown,
  rule: Rule,
  dataKey: Buffer,
): Promise<Map<string, SecretContent>> {
  async function open(value: unknown, path: Path): Promise<Tree> {
    await pace();
    if (typeof value === "string")
      return rule.encrypts(keysOf(path)) ? decryptAt(path, value, dataKey) : { type: "str", bytes: Buffer.from(value) };
    if (value === null || value === undefined) return null;
    if (typeof value !== "object") throw invalid(path, "must be text");
    const children = new Map<string, Tree>();
    for (const [key, child] of Object.entries(value))
      children.set(key, await open(child, [...path, Array.isArray(value) ? Number(key) : key]));
    return Array.isArray(value) ? [...children.values()] : children;
  }
  const root = await open({ spec: { secretTemplates: templates } }, []);
  return new Map([...templatesIn(root)].map(([name, path]) => [name, contentAt(root, path, "SopsSecret")]));
}
