// All the checks of one object, less what variables or other files may put right.
import type { Definition } from "../../kube/crd.ts";
import { InputError } from "../../manifests/error.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { findingOf, type Finding, type Remark } from "../finding.ts";
import type { CheckContext, Inspector } from "../inspector.ts";
import { checkPlaintext } from "../plaintext.ts";
import { checkAnnotations } from "./annotations.ts";
import { checkFields, intendedKind } from "./fields.ts";
import type { Role } from "./kustomizations.ts";
import type { Owners } from "./owners.ts";
import { checkSecretGenerators } from "./secret-generators.ts";
import { filledIn, hasUnknown, isUnknown, VARIABLE } from "./variables.ts";

export interface Setting extends CheckContext {
  inspectors: readonly Inspector[];
  definitions: readonly Definition[];
  annotations: ReadonlySet<string>;
  isExcluded: (file: string) => boolean;
}

function dependsOnVariable(manifest: Manifest, { path, rule, message }: Remark): boolean {
  if (isUnknown(message)) return true;
  const isWhole = path.length === 0 || ["spec", "metadata"].includes(path.join());
  return rule !== "template" && !isWhole && hasUnknown(manifest.node(path));
}

/** A patch need not be whole, and an overlay may complete a base, or fill in a field that is left empty. */
function inRole(manifest: Manifest, { is }: Role, { lacking, ...remark }: Remark): Remark[] {
  const node = manifest.node(remark.path);
  const isEmpty = node?.kind === "scalar" && node.value === null;
  const isIncomplete = lacking ?? (remark.rule === "invalid" && (node?.kind !== "scalar" || isEmpty));
  if (!isIncomplete || is === "plain") return [remark];
  if (is === "patch" || isEmpty) return [];
  return [is === "base" ? { ...remark, severity: "warning" } : remark];
}

const isWithin = ({ path }: Remark, outer: Remark): boolean => outer.path.every((step, index) => step === path[index]);

export async function checkObject(written: Manifest, role: Role, owners: Owners, setting: Setting): Promise<Finding[]> {
  const manifest = filledIn(written);
  const { source } = manifest;
  const findings: Finding[] = [];
  async function attempt<T>(check: () => Iterable<T> | Promise<T[]>): Promise<T[]> {
    try {
      return [...(await check())];
    } catch (error) {
      const line = error instanceof InputError ? source.normalized.split("\n")[(error.line ?? 0) - 1] : undefined;
      if (!line?.match(VARIABLE)) findings.push(findingOf(error, "invalid"));
      return [];
    }
  }

  const remarks = [
    ...(await attempt(() => checkPlaintext(written))),
    ...(await attempt(() => checkSecretGenerators(written, setting.isExcluded))),
    ...checkAnnotations(manifest.root, setting.annotations),
  ];
  // A feature would take a misspelt kind for one that it lacks.
  for (const inspector of intendedKind(manifest, setting.definitions) ? [] : setting.inspectors) {
    const own = await attempt(() => inspector.check(manifest, setting));
    const certain = own.filter((remark) => !dependsOnVariable(manifest, remark));
    remarks.push(...certain.flatMap((remark) => inRole(manifest, role, remark)));
    if (role.is !== "patch")
      for (const claim of findings.length === 0 ? await attempt(() => inspector.claims?.(manifest) ?? []) : [])
        findings.push(...[owners.claim(manifest, claim, role) ?? []].flat());
  }
  // A feature's word on a field says more than that it is unknown.
  const errors = remarks.filter(({ severity }) => severity === "error");
  for (const remark of checkFields(manifest, setting.definitions, role))
    if (
      !errors.some((other) => isWithin(other, remark)) &&
      !findings.some(({ line }) => line === manifest.line(remark.path))
    )
      remarks.push(remark);
  const located = remarks.map(({ path, severity, rule, message }) => {
    return { file: source.name, line: manifest.line(path), severity, rule, message };
  });
  return [...findings, ...located];
}
