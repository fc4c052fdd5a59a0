import { faultsIn, isExternal, whyUnsupported, type Declared } from "../../features/external/checks.ts";
import type { Manifest, Path } from "../../manifests/manifest.ts";
import { error, warning, type Remark } from "./finding.ts";

export function checkExternal(manifest: Manifest): Remark[] {
  const object = { metadata: { name: "" }, ...manifest.object } as Declared;
  if (!isExternal(object)) return [];
  const lack = whyUnsupported(object);
  if (lack) return [warning("unsupported", ["spec"], lack)];
  return faultsIn(object).map((fault) =>
    error(
      fault.startsWith("template:") ? "template" : "invalid",
      pathOf(fault, manifest),
      fault.replace(/^template: (?=template)/, ""),
    ),
  );
}

/** A fault starts with the field that it is about, such as `data[1].secretKey`, from the spec or from a part of it. */
function pathOf(fault: string, manifest: Manifest): Path {
  const spec = [
    ["spec", "externalSecretSpec"],
    ["spec", "pushSecretSpec"],
  ].find((path) => manifest.node(path)) ?? ["spec"];
  const steps = (/^[\w.[\]]+/.exec(fault)?.[0] ?? "").split(/[.[\]]+/).filter(Boolean);
  const entry = /^template: template "?([\w.-]+)/.exec(fault)?.[1];
  const roots = [[], spec, [...spec, "target"], [...spec, "target", "template"], ["metadata"]];
  const root = roots.find((path) => manifest.node([...path, ...steps.slice(0, 1)]));
  return root && steps.length > 0 ? [...root, ...steps, ...(entry ? ["data", entry] : [])] : spec;
}
