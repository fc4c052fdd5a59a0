import * as z from "zod";
import { writerOf, type Claim, type Content, type Origin } from "../../converge/desired.ts";
import { readRecord } from "../../converge/record.ts";
import { annotateCommand, decodeTarget, type Target } from "../../converge/target.ts";
import { FIELD_MANAGER } from "../../kube/client.ts";
import type { DataObject, OwnerReference } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { SEALED_SECRETS, WHOLE_SECRET, type Spec } from "./schema.ts";
import { ANNOTATION_PREFIX } from "./scope.ts";

const MANAGED = `${ANNOTATION_PREFIX}managed`;
const PATCH = `${ANNOTATION_PREFIX}patch`;
const SKIP_OWNER = `${ANNOTATION_PREFIX}skip-set-owner-references`;

/** A write copies the template's annotations, so the next reconcile would find the template's on the Secret. */
const isManaged = ({ template }: Spec, live: Target | undefined): boolean =>
  [live?.metadata, template?.metadata].some((metadata) => metadata?.annotations?.[MANAGED] === "true");

/** Whether the SealedSecret only adds keys to a Secret that someone else made, and so must never make it itself. */
export function patchesAnothersSecret(spec: Spec, live: Target): boolean {
  const { metadata } = live;
  const { annotations = {}, managedFields = [] } = metadata;
  const managed = isManaged(spec, live);
  // Whoever creates a Secret holds its type. Sealed Secrets' field manager is the name of its program.
  const madeForIt = managedFields.some(
    ({ manager = "", fieldsV1 }) => fieldsV1?.["f:type"] && /^(sealwright|controller|sealed-secrets.*)$/.test(manager),
  );
  const asksToPatch = spec.template?.metadata?.annotations?.[PATCH] === "true";
  const isOursAlone =
    madeForIt &&
    managedFields.every(
      ({ manager, fieldsV1 = {} }) => manager === FIELD_MANAGER || !(fieldsV1["f:data"] ?? fieldsV1["f:type"]),
    ) &&
    [...readRecord(metadata).keys()].every((writer) => writer.startsWith(`${SEALED_SECRETS.kind}/`));
  return annotations[PATCH] === "true" && !managed && !isOursAlone && !(madeForIt && asksToPatch);
}

/** Whether a template with these annotations gives a Secret that has no owner reference. */
export const leavesUnowned = (annotations: Record<string, string>): boolean =>
  annotations[SKIP_OWNER] === "true" || (annotations[PATCH] === "true" && annotations[MANAGED] !== "true");

const ownerReferences = z.array(
  z.object({
    apiVersion: z.string(),
    kind: z.string(),
    name: z.string(),
    uid: z.string(),
    controller: z.boolean().optional(),
    blockOwnerDeletion: z.boolean().optional(),
  }),
);

/** The template's owner references count only under `skip-set-owner-references`. Otherwise the SealedSecret is the owner. */
function ownersIn({ template }: Spec) {
  const { annotations, ownerReferences: written } = template?.metadata ?? {};
  return annotations?.[SKIP_OWNER] === "true" ? ownerReferences.safeParse(written ?? []) : undefined;
}

/** Whether the Secret goes when an owner that the template names does, and so must not be put back. */
export const namesOtherOwners = (spec: Spec): boolean => Boolean(ownersIn(spec)?.data?.length);

/** The owners that the template gives its Secret: a new one, or one that says `managed`. Any other keeps those that it has. */
export function ownersFor(spec: Spec, live: Target | undefined): OwnerReference[] | undefined {
  const owners = !live || isManaged(spec, live) ? ownersIn(spec) : undefined;
  if (!owners?.error) return owners?.data;
  throw new Problem(
    "InvalidSpec",
    "each entry of spec.template.metadata.ownerReferences needs apiVersion, kind, name and uid. Correct it.",
  );
}

/** Only the live Secret's annotations permit writing to it. The template's cannot, since the SealedSecret's author writes them. */
export function claimFor(origin: Origin, spec: Spec, live: Target | undefined): Claim {
  const { namespace = "", name } = origin.object.metadata;
  const fromTemplate = spec.template?.metadata?.annotations ?? {};
  const says = (annotation: string) => (live ? live.metadata.annotations : fromTemplate)?.[annotation] === "true";
  const skipsOwner = fromTemplate[SKIP_OWNER] === "true";
  const managed = isManaged(spec, live);
  const controller = live?.metadata.ownerReferences?.find((owner) => owner.controller);
  const namesController = ownersIn(spec)?.data?.some(({ uid }) => uid === controller?.uid) ?? false;
  return {
    hold: says(PATCH) ? "merge" : "sole",
    own: !skipsOwner && (!says(PATCH) || managed),
    create: true,
    mayMakeKeys: true,
    // A Secret that Sealed Secrets made without an owner has nothing but that annotation to show for it.
    adopt: says(MANAGED) || says(PATCH) || (skipsOwner && says(SKIP_OWNER)),
    optIn: `To hand it over: ${annotateCommand({ kind: "Secret", namespace, name }, `${MANAGED}=true`)}`,
    // The controller is one that the template names, or one that an earlier template named and this one replaces.
    besideController: namesController || (skipsOwner && managed && readRecord(live?.metadata).has(writerOf(origin))),
    // That removes `managed` too. From then on, the owner reference and the record show whose the Secret is.
    resetMetadata: says(MANAGED),
  };
}

/** The Secret that decrypted values and a template make, and the keys that templates read but did not find. */
export async function contentFor(
  spec: Spec,
  values: ReadonlyMap<string, Buffer>,
): Promise<{ content: Content; missingKeys: string[] }> {
  const whole = spec.data ? values.get(WHOLE_SECRET) : undefined;
  if (whole) return { content: readWholeSecret(whole), missingKeys: [] };

  const { metadata, type, immutable, data: templates } = spec.template ?? {};
  const entries = Object.entries(templates ?? {});
  const sources = entries.flatMap(([key, source]) => (source === null ? [] : [[key, Buffer.from(source)] as const]));
  const visible = new Map([...sources, ...values]);
  const data = new Map(values);
  const missing = new Set<string>();
  const randomKeys = new Set<string>();
  for (const [key, source] of entries) {
    if (source === null) data.delete(key);
    if (source === null || values.has(key)) continue;
    const { render } = await import("../../template/render.ts");
    const { output, missingKeys, uses } = await render(source, visible, { name: key, dialect: "sealed" });
    data.set(key, output);
    if (uses.chance || uses.clock) randomKeys.add(key);
    for (const absent of missingKeys) missing.add(absent);
  }
  const { labels, annotations, finalizers } = metadata ?? {};
  const shell = { labels: labels ?? {}, annotations: annotations ?? {}, finalizers: finalizers ?? [] };
  return {
    content: { data, type: type === "" ? undefined : type, immutable, randomKeys, ...shell },
    missingKeys: [...missing],
  };
}

const strings = z.record(z.string(), z.string()).nullish();

const wholeSecret = z.object({
  metadata: z.object({ labels: strings, annotations: strings }).nullish(),
  type: z.string().min(1).optional(),
  immutable: z.boolean().optional(),
  data: z.record(z.string(), z.base64()).nullish(),
  stringData: strings,
});

function readWholeSecret(json: Buffer): Content {
  try {
    const secret = JSON.parse(json.toString()) as DataObject & { stringData?: Record<string, string> };
    const { metadata, type, immutable } = wholeSecret.parse(secret);
    const texts = Object.entries(secret.stringData ?? {}).map(([key, text]) => [key, Buffer.from(text)] as const);
    const data = new Map([...decodeTarget("Secret", secret).data, ...texts]);
    return { data, type, immutable, labels: metadata?.labels ?? {}, annotations: metadata?.annotations ?? {} };
  } catch {
    throw new Problem("InvalidSpec", "spec.data decrypts, but not to a Secret in JSON. Seal the Secret again.");
  }
}
