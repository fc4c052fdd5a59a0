// Which files and documents are ours to judge. A repository has much else, some of it in YAML that we do not read.
import type { Definition } from "../../kube/crd.ts";
import type { InputError } from "../../manifests/error.ts";
import { Manifest, parseManifests } from "../../manifests/manifest.ts";
import { parseDocuments } from "../../manifests/parse.ts";
import type { Source } from "../../manifests/source.ts";
import { isKustomization } from "./kustomizations.ts";

export const OF_INTEREST = /\bkind["']?\s*:\s*["']?\w*Secret|stringData|secretGenerator|sealwright\.dev\//;

/** Jinja, and Go templates over the values of Helm, helmfile or a script. The templates of our kinds have no such names. */
const FOREIGN_TEMPLATE =
  /\{%.*%\}|\{\{-? *(?!(?:end|else|now|uuidv4)\b)[a-z]\w* *(\||-?\}\})|\{\{.*\.(Values|Release)\./;

export const isForeignTemplate = ({ text }: Source): boolean => FOREIGN_TEMPLATE.test(text);

/** Goes by the text, since the document could not be parsed. */
function isOurs(document: string, definitions: readonly Definition[]): boolean {
  const kinds = Array.from(document.matchAll(/^["']?kind["']? *: *["']?(\w+)/gm), ([, kind = ""]) => kind);
  const [, group = ""] = /^["']?apiVersion["']? *: *["']?([\w.-]+)\//m.exec(document) ?? [];
  // Other projects have kinds such as VaultStaticSecret.
  const isOurGroup = !group.includes(".") || definitions.some(({ resource }) => resource.group === group);
  const isOurKind = (kind: string) =>
    (isOurGroup && /secret$/i.test(kind)) || definitions.some(({ resource }) => resource.kind === kind);
  if (kinds.some(isOurKind)) return true;
  if (/^(stringData|secretGenerator):/m.test(document)) return true;
  if (kinds.length > 0 && !kinds.some((kind) => kind.endsWith("List"))) return false;
  // Settings, values and playbooks begin with a key of their own.
  const start = /^(?!---|#|\s*$).*/m.exec(document)?.[0] ?? "";
  return (
    OF_INTEREST.test(document) && (kinds.length > 0 || !/^(- )?(?!apiVersion|metadata|spec|data)[\w.-]+:/.test(start))
  );
}

/** The objects of a file, and why any that concern us could not be read. */
export function objectsIn(source: Source, definitions: readonly Definition[]) {
  const faults: InputError[] = [];
  const onFault = (error: InputError, document: string) => {
    if (isOurs(document, definitions)) faults.push(error);
  };
  // A kustomization need not state its kind.
  const manifests = isKustomization(source.name)
    ? parseDocuments(source, { onFault }).flatMap((node) => (node.kind === "mapping" ? new Manifest(source, node) : []))
    : parseManifests(source, { skipOthers: true, onFault });
  return { manifests, faults };
}
