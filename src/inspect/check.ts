import { count } from "../formats/text.ts";
import { isHelmTemplate, readIfMentions } from "../manifests/repository.ts";
import type { Source } from "../manifests/source.ts";
import { isForeignTemplate, objectsIn, OF_INTEREST } from "./checks/documents.ts";
import { literalsInTemplate } from "./checks/helm.ts";
import { Kustomizations } from "./checks/kustomizations.ts";
import { checkObject, type Setting } from "./checks/object.ts";
import { Owners } from "./checks/owners.ts";
import { findingOf, type Finding } from "./finding.ts";

const IGNORE = /^\s*#\s*sealwright-check:\s*ignore\s+(.+)$/gm;

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** All that is wrong with the files, in their order and that of their lines. */
export async function checkFiles(paths: string[], setting: Setting): Promise<Finding[]> {
  const ofObjects = anyOf([OF_INTEREST, ...setting.inspectors.flatMap(({ mentions }) => mentions ?? [])]);
  const formats = setting.inspectors.flatMap(({ files }) => files ?? []);
  const ofAny = anyOf([ofObjects, ...formats.map(({ mentions }) => mentions)]);
  const [kustomizations, owners] = [new Kustomizations(paths), new Owners()];

  async function checkSource(source: Source, findings: Finding[]): Promise<void> {
    for (const format of formats) if (format.mentions.test(source.text)) findings.push(...(await format.check(source)));
    if (!ofObjects.test(source.text)) return;
    // Where a file's format has judged a line, its advice is the one that fits.
    const judged = new Set(findings.filter(({ severity }) => severity === "error").map(({ line }) => line));
    const { manifests, faults } = objectsIn(source, setting.definitions);
    findings.push(...faults.map((fault) => findingOf(fault, "unreadable")));
    const role = await kustomizations.roleOf(source.name);
    // A chart decides which of its objects are rendered.
    const rivals = isHelmTemplate(source) ? new Owners() : owners;
    for (const manifest of manifests)
      findings.push(...(await checkObject(manifest, role, rivals, setting)).filter(({ line }) => !judged.has(line)));
  }

  const all: Finding[] = [];
  const templates: Finding[] = [];
  for (const path of paths) {
    let source: Source | undefined;
    let findings: Finding[] = [];
    try {
      source = await readIfMentions(path, ofAny);
      if (source) await checkSource(source, findings);
    } catch (error) {
      findings.push(findingOf(error, "unreadable"));
    }
    const ignored = ignoredIn(source);
    // What is wrong before a template has been filled in need not be wrong afterwards.
    if (source && isTemplate(source, findings)) {
      if (findings.length > 0 && !ignored.includes("unreadable"))
        templates.push({ file: source.name, line: 1, severity: "warning", rule: "unreadable", message: "" });
      findings = [...findings.filter(({ rule }) => rule === "private-key"), ...literalsInTemplate(source)];
    }
    all.push(...findings.filter(({ rule }) => !ignored.includes(rule)).sort((a, b) => a.line - b.line));
  }
  return [...all, ...templates.slice(0, 1).map((first) => ({ ...first, message: aboutTemplates(templates.length) }))];
}

const ignoredIn = (source: Source | undefined): string[] =>
  Array.from(source?.normalized.matchAll(IGNORE) ?? [], ([, rules = ""]) => rules.split(/[\s,]+/)).flat();

const isTemplate = (source: Source, findings: Finding[]): boolean =>
  isHelmTemplate(source) || (findings.some(({ rule }) => rule === "unreadable") && isForeignTemplate(source));

const aboutTemplates = (amount: number): string =>
  `a Helm template or the like is checked only for literal passwords (${count(amount, "file")}). ` +
  "Check what it renders: helm template . | sealwright check -";
