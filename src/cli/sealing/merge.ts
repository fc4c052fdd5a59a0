import type { SealedManifest } from "../../features/sealed/manifest.ts";
import type { Patch } from "../../manifests/edit.ts";
import { warn } from "../terminal.ts";
import type { Certificate } from "./certificate.ts";
import { labelForNewValues, patchFor, type SealedFile } from "./sealed-file.ts";
import { ownAnnotations, sealNewValues, type Input, type PlaceFlags } from "./sealer.ts";

/** Adds Secrets' values, labels and annotations to the SealedSecrets of a file, under the file's own place and scope. */
export async function mergeInto(
  file: SealedFile,
  inputs: Input[],
  flags: PlaceFlags,
  certificate: Certificate,
): Promise<Buffer> {
  const patches = new Map<SealedManifest, Patch>();
  for (const { secret, refuse } of inputs) {
    // With one of each, the Secret's name does not matter: scripts often give it a dummy one.
    const byName = inputs.length > 1 || file.objects.length > 1;
    const target = file.choose(byName ? flags.name || secret.name : undefined, flags.namespace || secret.namespace);
    if (patches.has(target)) throw refuse(`two Secrets would be merged into ${target.name}. Make them one`);
    if (flags.scope && flags.scope !== target.scope) {
      throw target.refuse(
        `${target.name} has scope ${target.scope}, and all its values must share it. Leave out --scope`,
      );
    }
    const type = target.spec.template?.type ?? "Opaque";
    if (secret.type && secret.type !== "Opaque" && secret.type !== type) warn(`${target.name} keeps its type, ${type}`);

    const namespace = flags.namespace || (target.namespace ? undefined : secret.namespace);
    const label = await labelForNewValues(target, { ...flags, namespace });
    const patch = patchFor(target, sealNewValues(secret.data, label, certificate));
    const additions = Object.entries({
      labels: Object.fromEntries(secret.labels),
      annotations: ownAnnotations(secret),
    });
    const metadata = additions.filter(([, fields]) => Object.keys(fields).length > 0);
    const spec = { ...(patch.spec as Patch), template: { metadata: Object.fromEntries(metadata) } };
    patches.set(target, metadata.length > 0 ? { ...patch, spec } : patch);
  }
  return file.edited(patches);
}
