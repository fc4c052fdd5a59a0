import { intendedName } from "../../formats/spelling.ts";
import {
  ALLOWED,
  ANNOTATIONS,
  AUTO_ENABLED,
  isTrue,
  linkOf,
  listOf,
  NAMESPACE_LISTS,
  REFLECTOR,
  REFLECTS,
  valueOf,
} from "./annotations.ts";
import { describeFault, rulesOf } from "./rules.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { error, warning, type Remark } from "../../inspect/finding.ts";
import type { Path } from "../../problem.ts";

/** Where objects keep the annotations that end up on a Secret. The last two are cert-manager's and kustomize's. */
const PLACES = [
  "metadata",
  "spec.template.metadata",
  "spec.target.template.metadata",
  "spec.externalSecretSpec.target.template.metadata",
  "spec.secretTemplate",
  "generatorOptions",
].map((place) => [...place.split("."), "annotations"]);

/** Each of a kustomization's generators has annotations of its own. */
const generatorPlaces = (manifest: Manifest): Path[] =>
  ["secretGenerator", "configMapGenerator"].flatMap((field) => {
    const node = manifest.node([field]);
    return node?.kind === "sequence" ? node.items.map((_, index) => [field, index, "options", "annotations"]) : [];
  });

/** Why a valid pattern matches no namespace, or not those that its author meant. */
function whyFutile(entry: string): string | undefined {
  if (/^[a-z0-9-]+(\*[a-z0-9-]*)+$/.test(entry))
    return `"${entry}" is read as a regular expression, and not as a glob. Write "${entry.replaceAll("*", ".*")}"`;
  if (/^[\w-]+([\s;]+[\w-]+)+$/.test(entry)) return "namespaces are separated by commas";
  return /^[\w-]+$/.test(entry) && /[A-Z_]/.test(entry) ? `no namespace can be named "${entry}"` : undefined;
}

export function* checkMirror(manifest: Manifest): Generator<Remark> {
  for (const place of [...PLACES, ...generatorPlaces(manifest)]) {
    const names = manifest.node(place)?.kind === "mapping" ? manifest.keys(place) : [];
    const ours = names.filter((name) => name.startsWith(REFLECTOR) || name.startsWith("sealwright.dev/mirror-"));
    const annotations: Record<string, string> = {};
    for (const name of ours) {
      const path = [...place, name];
      const node = manifest.node(path);
      const text = node?.kind === "scalar" ? node.text : "";
      if (node?.kind !== "scalar" || (node.value !== null && typeof node.value !== "string")) {
        yield error("mirror", path, "an annotation must be text, and Kubernetes will refuse this one: quote it");
      }
      if (name.startsWith(REFLECTOR) && !intendedName(name, ANNOTATIONS)) {
        yield warning("mirror", path, "there is no such annotation. Check its spelling");
      }
      // A template is filled in later.
      if (!text.includes("{{")) annotations[name] = text;
    }

    const metadata = { name: "", annotations };
    for (const fault of rulesOf(metadata).faults)
      yield error("mirror", [...place, fault.annotation], describeFault(fault));
    for (const list of NAMESPACE_LISTS)
      for (const why of listOf(valueOf(metadata, list)).flatMap((entry) => whyFutile(entry) ?? []))
        yield error("mirror", [...place, list], why);
    if (valueOf(metadata, REFLECTS) && !linkOf(metadata))
      yield error("mirror", [...place, REFLECTS], 'reflects must be "namespace/name"');
    if (isTrue(metadata, AUTO_ENABLED) && !ours.includes(ALLOWED)) {
      yield warning("mirror", [...place, AUTO_ENABLED], `this does nothing without ${ALLOWED}: "true"`);
    }
  }
}
