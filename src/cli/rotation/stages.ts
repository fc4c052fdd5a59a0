// The stages of a rotation, as the user's own rights show them. Only the first one writes.
import { readTarget } from "../../converge/references.ts";
import { conditionOf } from "../../converge/status.ts";
import { nameOf, resourceOf, type Target } from "../../converge/target.ts";
import { annotation, REVOKE, REVOKE_GRACE, ROTATE } from "../../features/external/api/annotations.ts";
import { EXTERNAL_SECRETS } from "../../features/external/api/resources.ts";
import { byClaimedSource, claimedMirrorsOf, mayBeMirroredOutside } from "../../features/external/leases/mirrors.ts";
import { changeTimeOf, isOlderThan, keepsValueOf } from "../../features/external/leases/pods.ts";
import { leaseSettingsOf } from "../../features/external/leases/settings.ts";
import type { ExternalSecret } from "../../features/external/sync/context.ts";
import { count } from "../../formats/text.ts";
import { inBatches, type ClusterReader } from "../../inspect/cluster-reader.ts";
import { Consumers } from "../../inspect/consumers.ts";
import { pausedAt } from "../../inspect/health.ts";
import type { Client } from "../../kube/client.ts";
import { EVENTS, keyOf, type KubeObject } from "../../kube/objects.ts";
import { PODS } from "../../kube/workloads.ts";
import { loadInspectors } from "../../operator/features.ts";
import type { Progress, Step } from "./progress.ts";
import { noteOn, type Subject } from "./subject.ts";

interface Rotation {
  client: Client;
  cluster: ClusterReader;
  progress: Progress;
  subject: Subject;
}

interface Change {
  after: Target;
  keys: Set<string>;
}

interface Event extends KubeObject {
  reason?: string;
  message?: string;
  lastTimestamp?: string;
}

const isSame = (a: Buffer | undefined, b: Buffer | undefined) => (a && b ? a.equals(b) : a === b);
const titleOf = ({ kind, metadata }: Pick<Target, "metadata"> & { kind: string }) => `${kind} ${keyOf(metadata)}`;

/** Asks the operator for new values, and waits until the Secret has them. */
export async function replaceValues({ client, cluster, progress, subject }: Rotation): Promise<Change> {
  const { object, target, before, sources } = subject;
  const request = new Date().toISOString();
  const patch = { metadata: { uid: object.metadata.uid, annotations: { [ROTATE]: request } } };
  await client.patch(EXTERNAL_SECRETS, object.metadata, patch, { fieldManager: "sealwright-cli" });

  let after = before;
  const title = cluster.listed(sources);
  await progress.follow("store", target, async () => {
    after = (await readTarget(client, target)) ?? after;
    // A later request answers this one too.
    if (noteOn(after, object).rotated !== noteOn(before, object).rotated)
      return [{ title, isDone: true, state: "the operator has its answer" }];
    const latest = await client.get<ExternalSecret>(EXTERNAL_SECRETS, object.metadata);
    if (!latest) throw new Error(`ExternalSecret ${keyOf(object.metadata)} was deleted`);
    const ready = conditionOf(latest);
    const callOff = `To call it off: kubectl annotate -n ${target.namespace} externalsecret ${object.metadata.name} ${ROTATE}-`;
    return ready?.status === "False"
      ? [{ title, isDone: false, state: ready.message ?? "the sync fails", cure: callOff }]
      : [{ title, isDone: false, state: "the operator has been asked", cure: "Check that it is running." }];
  });
  const all = [...before.data.keys(), ...after.data.keys()];
  const keys = new Set(all.filter((key) => !isSame(before.data.get(key), after.data.get(key))));
  if (keys.size === 0)
    throw new Error(
      `${titleOf(after)} has the same values as before, because ${title} gave no other. Rotate it where it is issued`,
    );
  progress.show("Secret", { title: keyOf(target), isDone: true, state: `changed ${cluster.listed([...keys].sort())}` });
  return { after, keys };
}

/** Resolves with the Secret and each mirror that carries a changed key, as they were just after they changed. */
export async function followMirrors({ client, cluster, progress, subject }: Rotation, { after, keys }: Change) {
  const { target, before } = subject;
  const resource = resourceOf(target.kind);
  const claimed = claimedMirrorsOf(target, byClaimedSource((await cluster.list(resource)).items));
  const moved = new Map<string, Target>();
  await progress.follow("mirror", target, async () => {
    const open = claimed.filter((mirror) => !moved.has(keyOf(mirror)));
    const steps = await inBatches(open, async ({ namespace = "", name }): Promise<Step[]> => {
      const mirror = await readTarget(client, { kind: target.kind, namespace, name });
      const shares = ({ data }: Target) =>
        [...keys].some((key) => data.has(key) && isSame(mirror?.data.get(key), data.get(key)));
      if (!mirror || !(shares(before) || shares(after))) return [];
      const title = keyOf(mirror.metadata);
      if (shares(before))
        return [{ title, isDone: false, state: "it has the old value", cure: pausedAt(mirror.metadata)?.message }];
      moved.set(title, mirror);
      return [{ title, isDone: true, state: "it has the new value" }];
    });
    return steps.flat();
  });
  return [after, ...moved.values()];
}

/** Resolves with what could not be seen, if anything. */
export async function followWorkloads({ cluster, progress, subject }: Rotation, { keys }: Change, places: Target[]) {
  const inspectors = await loadInspectors();
  const namespaces = places.map(({ metadata }) => metadata.namespace);
  const awaited = new Set<string>();
  const { kind: targetKind, namespace: home } = subject.target;
  const seesMirrors =
    (await cluster.list(resourceOf(targetKind))).covers("") || !mayBeMirroredOutside(subject.before.metadata, [home]);
  let unseen = seesMirrors ? undefined : "you may not list the namespaces that could have a mirror of it";
  await progress.follow("workload", subject.target, async () => {
    const consumers = await Consumers.in(cluster, namespaces);
    if (consumers.unseen.includes(PODS.plural)) unseen = "you may not list every Pod that could use the old one";
    const steps = new Map<string, Step>();
    for (const title of awaited) steps.set(title, { title, isDone: true, state: "no Pod has the old value" });
    for (const place of places)
      for (const { kind, metadata, pods } of consumers.of(nameOf(place))) {
        const users = pods.filter(({ uses }) => keepsValueOf(uses, keys));
        const old = users.filter(({ pod }) => isOlderThan(pod.metadata, changeTimeOf(place.metadata)));
        const title = `${kind} ${keyOf(metadata)}`;
        if (users.length > 0) awaited.add(title);
        if (users.length > 0 && !steps.has(title))
          steps.set(title, { title, isDone: true, state: "no Pod has the old value" });
        if (old.length === 0) continue;
        const cure =
          inspectors.map((inspector) => inspector.healthOfWorkload?.(metadata)?.message).find(Boolean) ??
          (/^(Deployment|StatefulSet|DaemonSet)$/.test(kind)
            ? `To restart it: kubectl rollout restart -n ${place.metadata.namespace} ${kind.toLowerCase()}/${metadata.name}`
            : `Wait for ${cluster.listed(old.map(({ pod }) => pod.metadata.name))} to end, or delete that.`);
        steps.set(title, {
          title,
          isDone: false,
          state: `${count(old.length, "Pod")} started before the change`,
          cure,
        });
      }
    return [...steps.values()];
  });
  return unseen;
}

/** Resolves with whether a credential was revoked. */
export async function followRevocation({ client, cluster, progress, subject }: Rotation, { after }: Change) {
  const { object, target, before } = subject;
  const { generated = [] } = noteOn(before, object);
  const owed = noteOn(after, object).unrevoked ?? [];
  // With no grace and no Pod, it may have been revoked before the new values were first read here.
  const ids = generated.flatMap(({ id, isRevocable }) => (id && (isRevocable || owed.includes(id)) ? id : []));
  if (ids.length === 0) {
    const state = leaseSettingsOf(object).revoke
      ? `it has no lease that was recorded under ${REVOKE}, so it is not revoked`
      : `it is not revoked, since ${REVOKE} is not set`;
    if (generated.some(({ renewAt }) => renewAt))
      progress.show("revocation", { title: "the old credential", isDone: true, state });
    return false;
  }
  const query = { namespace: target.namespace, fieldSelector: `involvedObject.name=${object.metadata.name}` };
  await progress.follow("revocation", target, async () => {
    const { unrevoked = [] } = noteOn((await readTarget(client, target)) ?? after, object);
    const latest = await client.get<ExternalSecret>(EXTERNAL_SECRETS, object.metadata);
    if (latest && !leaseSettingsOf(latest).revoke) throw new Error(`the revocation was called off: ${REVOKE} is gone`);
    const events = (await cluster.tryList<Event>(EVENTS, query)) ?? [];
    events.sort((a, b) => (a.lastTimestamp ?? "").localeCompare(b.lastTimestamp ?? ""));
    return ids.map((id) => {
      const title = `credential ${id}`;
      if (!unrevoked.includes(id)) return { title, isDone: true, state: "it no longer works" };
      const last = (wanted: string) =>
        events.findLast(({ reason, message }) => reason === wanted && message?.startsWith(title))?.message;
      const failure = last("RevocationFailed")?.slice(title.length + 2);
      const state = failure ?? `it is revoked once it has been unused for ${annotation(object, REVOKE_GRACE) ?? "5m"}`;
      const waiting = last("RevocationWaiting");
      return { title, isDone: false, state, cure: waiting && `The operator last said: ${waiting}` };
    });
  });
  return true;
}
