import { apiVersionOf, type OwnerReference } from "../kube/objects.ts";
import type { Desired } from "./desired.ts";
import { heldBy } from "./managed-fields.ts";
import { sparingDeployers } from "./metadata.ts";
import { entryFor, readRecord, RECORD, writeRecord, type Entry } from "./record.ts";
import { isOurs, refersTo, type PlanContext, type Intent } from "./refusals.ts";
import type { Target, TargetName } from "./target.ts";

type Held = Pick<Entry, "keys" | "labels" | "annotations">;

/** What in a target is this writer's to remove. */
export function heldBefore(intent: Intent, live: Target, context: PlanContext): Held {
  const { writer, claim } = intent;
  const entry = readRecord(live.metadata).get(writer);
  if (entry) return sparingDeployers(entry, live.metadata, claim.fieldManager);
  const inherited = claim.fieldManager === undefined ? undefined : heldBy(live.metadata, claim.fieldManager);
  if (claim.hold === "merge") return inherited ?? {};
  const keys = [...live.data.keys()];
  if (!claim.resetMetadata || isOurs(intent, live, context)) return { ...inherited, keys };
  const annotations = Object.keys(live.metadata.annotations ?? {}).filter(
    (name) => !name.startsWith("sealwright.dev/"),
  );
  return { keys, labels: Object.keys(live.metadata.labels ?? {}), annotations };
}

function ownersFor({ origin, claim }: Desired, owners: OwnerReference[] = []): OwnerReference[] {
  const isOurReference = (owner: OwnerReference) => owner.controller === true && refersTo(owner, origin);
  const { name, uid = "" } = origin.object.metadata;
  if (claim.own && owners.some((owner) => isOurReference(owner) && owner.uid === uid)) return owners;
  const others = owners.filter((owner) => (claim.own ? !refersTo(owner, origin) : !isOurReference(owner)));
  const reference = {
    apiVersion: apiVersionOf(origin.resource),
    kind: origin.resource.kind,
    name,
    uid,
    controller: true,
  };
  return claim.own
    ? [...others, { ...reference, ...(claim.blockOwnerDeletion && { blockOwnerDeletion: true }) }]
    : others;
}

/** The target as it should be: the live one, less what we wrote before, plus what we want now. */
export function compose(target: TargetName, desired: Desired, live: Target | undefined, context: PlanContext): Target {
  const { writer, claim, content, signature, marks } = desired;
  const held = live ? heldBefore(desired, live, context) : {};
  const overlay = <T>(
    field: keyof Held,
    current: Iterable<[string, T]>,
    wanted: Iterable<[string, T]>,
    stale = held[field],
  ) => {
    const result = new Map(current);
    const otherWriters = new Set([...context.otherWriters.values()].flatMap((entry) => entry[field] ?? []));
    for (const name of stale ?? []) if (!otherWriters.has(name)) result.delete(name);
    for (const [name, value] of wanted) result.set(name, value);
    return result;
  };
  const metadataField = (field: "labels" | "annotations") =>
    Object.fromEntries(
      overlay(field, Object.entries(live?.metadata[field] ?? {}), Object.entries(content[field] ?? {})),
    );

  const data = overlay(
    "keys",
    live?.data ?? [],
    content.data,
    claim.removeForeignKeys ? [...(live?.data.keys() ?? [])] : held.keys,
  );
  const isBinary = (key: string) => (content.data.has(key) ? content.binaryKeys : live?.binaryKeys)?.has(key);
  const record = writeRecord(new Map([...context.otherWriters, [writer, entryFor(claim.hold, content, signature)]]));
  return {
    kind: target.kind,
    metadata: {
      ...live?.metadata,
      name: target.name,
      namespace: target.namespace,
      labels: metadataField("labels"),
      annotations: { ...metadataField("annotations"), ...marks?.(data), [RECORD]: record },
      ownerReferences: ownersFor(desired, content.owners ?? live?.metadata.ownerReferences),
      finalizers: [
        ...new Set([
          ...(live?.metadata.finalizers ?? []),
          ...(live?.metadata.deletionTimestamp ? [] : (content.finalizers ?? [])),
        ]),
      ],
    },
    type: target.kind === "Secret" ? (content.type ?? live?.type ?? "Opaque") : undefined,
    immutable: content.immutable ?? live?.immutable ?? false,
    data,
    binaryKeys: new Set([...data.keys()].filter(isBinary)),
  };
}
