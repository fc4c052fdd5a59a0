import { InputError } from "../manifests/error.ts";
import { Manifest, parseManifests } from "../manifests/manifest.ts";
import { parseDocuments } from "../manifests/parse.ts";
import { isHelmTemplate, readIfMentions } from "../manifests/repository.ts";
import type { Source } from "../manifests/source.ts";
import type { Finding, Rule } from "./finding.ts";
import type { Inspector } from "./inspector.ts";
import { checkPlaintext } from "./plaintext.ts";

const OF_INTEREST = /\bkind["']?\s*:\s*["']?\w*Secret|stringData|secretGenerator/;
const IGNORE = /^\s*#\s*sealwright-check:\s*ignore\s+(.+)$/gm;

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** All that is wrong with one file, in the order of its lines. */
export async function checkFile(path: string, inspectors: Inspector[]): Promise<Finding[]> {
  const patterns = [OF_INTEREST, ...inspectors.flatMap(({ mentions }) => mentions ?? [])];
  const formats = inspectors.flatMap(({ files }) => files ?? []);
  let source: Source | undefined;
  const findings: Finding[] = [];
  try {
    source = await readIfMentions(path, anyOf([...patterns, ...formats.map(({ mentions }) => mentions)]));
    for (const format of formats)
      if (source && format.mentions.test(source.text)) findings.push(...(await format.check(source)));
    // Where a file's format has judged a line, its advice is the one that fits.
    const judged = new Set(findings.filter(({ severity }) => severity === "error").map(({ line }) => line));
    for (const manifest of source && anyOf(patterns).test(source.text) ? objectsIn(source) : []) {
      for (const checker of [{ check: checkPlaintext }, ...inspectors])
        findings.push(...(await apply(checker, manifest)).filter(({ line }) => !judged.has(line)));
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

async function apply(checker: Pick<Inspector, "check">, manifest: Manifest): Promise<Finding[]> {
  try {
    const remarks = [...(await checker.check(manifest))];
    return remarks.map(({ path, ...remark }) => ({ file: manifest.source.name, line: manifest.line(path), ...remark }));
  } catch (error) {
    return [findingOf(error, "invalid")];
  }
}

function findingOf(error: unknown, rule: Rule): Finding {
  if (!(error instanceof InputError)) throw error;
  return { file: error.file, line: error.line ?? 1, severity: "error", rule, message: error.reason };
}
