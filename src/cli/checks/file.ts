import { InputError } from "../../manifests/error.ts";
import { Manifest, parseManifests } from "../../manifests/manifest.ts";
import { parseDocuments } from "../../manifests/parse.ts";
import type { Source } from "../../manifests/source.ts";
import { isHelmTemplate, readIfMentions } from "../sealing/repository.ts";
import { checkEncrypted } from "./encrypted.ts";
import { checkExternal } from "./external.ts";
import type { Finding, Remark, Rule } from "./finding.ts";
import { checkMirror } from "./mirror.ts";
import { checkPlaintext } from "./plaintext.ts";
import { checkSealed } from "./sealed.ts";

type Check = (manifest: Manifest) => Iterable<Remark> | Promise<Remark[]>;

const CHECKS: Check[] = [checkPlaintext, checkSealed, checkEncrypted, checkMirror, checkExternal];

const OF_INTEREST =
  /\bkind["']?\s*:\s*["']?\w*Secret|stringData|secretGenerator|emberstack\.com\/|external-secrets\.io\//i;
const IGNORE = /^\s*#\s*sealwright-check:\s*ignore\s+(.+)$/gm;

/** All that is wrong with one file, in the order of its lines. */
export async function checkFile(path: string): Promise<Finding[]> {
  let source: Source | undefined;
  const findings: Finding[] = [];
  try {
    source = await readIfMentions(path, OF_INTEREST);
    for (const manifest of source ? objectsIn(source) : []) {
      for (const check of CHECKS) findings.push(...(await apply(check, manifest)));
    }
  } catch (error) {
    findings.push(findingOf(error, "unreadable"));
  }

  // What is wrong before Helm has filled a template in need not be wrong afterwards.
  if (source && isHelmTemplate(source) && findings.length > 0) {
    const message = "a Helm template is not checked. Check what it renders: helm template . | sealwright check -";
    findings.splice(0, Infinity, { file: source.name, line: 1, severity: "warning", rule: "unreadable", message });
  }
  const ignored = Array.from(source?.normalized.matchAll(IGNORE) ?? [], ([, rules = ""]) =>
    rules.split(/[\s,]+/),
  ).flat();
  return findings.filter(({ rule }) => !ignored.includes(rule)).sort((a, b) => a.line - b.line);
}

function objectsIn(source: Source): Manifest[] {
  // A kustomization need not state its kind.
  if (!/(^|\/)kustomization\.ya?ml$/i.test(source.name)) return parseManifests(source, { skipOthers: true });
  return parseDocuments(source).flatMap((node) => (node.kind === "mapping" ? new Manifest(source, node) : []));
}

async function apply(check: Check, manifest: Manifest): Promise<Finding[]> {
  try {
    const remarks = [...(await check(manifest))];
    return remarks.map(({ path, ...remark }) => ({ file: manifest.source.name, line: manifest.line(path), ...remark }));
  } catch (error) {
    return [findingOf(error, "invalid")];
  }
}

function findingOf(error: unknown, rule: Rule): Finding {
  if (!(error instanceof InputError)) throw error;
  return { file: error.file, line: error.line ?? 1, severity: "error", rule, message: error.reason };
}
