import { resourceOf, type TargetKind, type TargetName } from "../../converge/target.ts";
import { CLUSTER_EXTERNAL_SECRETS, CLUSTER_PUSH_SECRETS, PUSH_SECRETS } from "../../features/external/api/resources.ts";
import { linkOf, REFLECTS, valueOf } from "../../features/mirror/annotations.ts";
import { describeFault, isAutoSource, rulesOf } from "../../features/mirror/rules.ts";
import { keyOf, SECRETS, type DataObject, type ObjectMeta } from "../../kube/objects.ts";
import { failed, healthOf, type Reporting } from "./health.ts";
import { isSource, Mirrors, type Mirror } from "./mirrors.ts";
import { findOrigins, foresee, parentOf, picksByLabel, type Origin } from "./origins.ts";
import { destinationsOf, sourcesOf } from "./sources.ts";
import { inBatches, type Survey } from "./survey.ts";
import type { Step } from "./tree.ts";

export interface Lineage {
  roots: Step[];
  /** The namespaces that have no mirror, and why. */
  absences: { namespaces: string[]; reason: string }[];
}

/** Everything that leads to a Secret or ConfigMap, and follows from it. Undefined when nothing has that name. */
export async function traceLineage(survey: Survey, asked: TargetName): Promise<Lineage | undefined> {
  const mirrors = await Mirrors.of(survey, asked.kind);
  const originsIn = async (namespace: string) => (asked.kind === "Secret" ? findOrigins(survey, namespace) : []);
  const head = headOf(asked, mirrors, await originsIn(asked.namespace));
  const metadata = mirrors.objects.get(head)?.metadata;
  const nearby = await originsIn(head.namespace);
  const origins = nearby.filter((origin) => origin.secret === head.name || picksByLabel(origin, metadata));
  const followers = mirrors.of(head).sort((a, b) => (keyOf(a.target) < keyOf(b.target) ? -1 : 1));
  if (!metadata && origins.length + followers.length === 0) {
    const push = nearby.find(({ object }) => object.metadata.name === head.name);
    const roots = push ? await pushRoots(survey, push) : await fanOutRoots(survey, head.name);
    return roots.length > 0 ? { roots, absences: [] } : undefined;
  }

  const pushes = origins.filter(({ resource }) => resource === PUSH_SECRETS);
  const absences = metadata && isSource(metadata) ? mirrors.absences(metadata) : [];
  const pushSteps = pushes.map(async (push) => stepOf(push, await destinationsOf(survey, push.object)));
  const middle: Step = {
    ...(await headStep(survey, head, metadata, mirrors)),
    children: [
      ...(await Promise.all(pushSteps)),
      ...(await inBatches(followers, (mirror) => mirrorStep(mirrors, mirror))),
      ...absences.map(({ namespaces, reason }) => ({
        kind: "No mirror in",
        name: survey.listed(namespaces),
        detail: reason,
        children: [],
      })),
    ],
  };

  const makers = origins.filter((origin) => !pushes.includes(origin));
  const roots = await Promise.all(
    makers.map(async (origin) => {
      const step = stepOf({ ...origin, health: await foresee(survey, origin) }, [middle]);
      const sources = await sourcesOf(survey, origin, metadata, step);
      return sources.length > 0 ? sources : [step];
    }),
  );
  return { roots: makers.length > 0 ? roots.flat() : [middle], absences };
}

/** A PushSecret that names no Secret: it pushes a generator's output, or picks by label. */
async function pushRoots(survey: Survey, push: Origin): Promise<Step[]> {
  const step = stepOf(push, await destinationsOf(survey, push.object));
  const { items } = await survey.list(SECRETS);
  const picked = items
    .filter(({ metadata }) => metadata.namespace === push.object.metadata.namespace && picksByLabel(push, metadata))
    .map(({ metadata }) => ({ kind: "Secret", name: keyOf(metadata), children: [step] }));
  const sources = [...picked, ...(await sourcesOf(survey, push, undefined, step))];
  return sources.length > 0 ? sources : [step];
}

/** The cluster-wide objects of this name, with what became of them in each namespace. */
async function fanOutRoots(survey: Survey, name: string): Promise<Step[]> {
  const roots = [CLUSTER_EXTERNAL_SECRETS, CLUSTER_PUSH_SECRETS].map(async (resource) => {
    const parent = (await survey.list<Reporting>(resource)).get({ name });
    if (!parent) return [];
    const made = (await findOrigins(survey, undefined))
      .filter(({ object }) => parentOf(object.metadata)?.uid === parent.metadata.uid)
      .map((child) => ({ ...stepOf(child, []), detail: undefined }));
    const refused = (parent.status?.failedNamespaces ?? []).map(({ namespace, reason = "" }) => ({
      kind: "Namespace",
      name: namespace,
      ...failed({ reason: "Errored", message: reason }),
      children: [],
    }));
    const detail = "other namespaces are not selected";
    return [{ kind: resource.kind, name, ...healthOf(parent), detail, children: [...made, ...refused] }];
  });
  return (await Promise.all(roots)).flat();
}

/** The Secret at the middle of the tree: a mirror's source, or what an object of that name makes. */
function headOf(asked: TargetName, mirrors: Mirrors, origins: Origin[]): TargetName {
  const metadata = mirrors.objects.get(asked)?.metadata;
  if (origins.some(({ secret }) => secret === asked.name) && !linkOf(metadata)) return asked;
  const mirror = mirrors.all.find(({ target, link }) => link && keyOf(target) === keyOf(asked));
  if (mirror?.link) return { ...asked, ...mirror.link.source };
  if (metadata) return asked;
  const named = origins.find(({ object }) => object.metadata.name === asked.name);
  if (named) return { ...asked, name: named.secret || asked.name };
  // Someone who expected a mirror here wants to know why there is none.
  const source = mirrors.objects.items.find(
    (object) => object.metadata.name === asked.name && isAutoSource(object.metadata),
  );
  return { ...asked, namespace: source?.metadata.namespace ?? asked.namespace };
}

async function headStep(survey: Survey, head: TargetName, metadata: ObjectMeta | undefined, mirrors: Mirrors) {
  const step = { kind: head.kind, name: keyOf(head) };
  if (!metadata)
    return { ...step, detail: mirrors.objects.covers(head.namespace) ? "does not exist" : "you may not read it" };
  const faults = rulesOf(metadata).faults.map(describeFault);
  if (valueOf(metadata, REFLECTS) && !linkOf(metadata)) faults.push('reflects must be "namespace/name". Correct it.');
  const health = faults.length > 0 && failed({ reason: "InvalidAnnotation", message: faults.join(" ") });
  return { ...step, ...health, detail: await contentsOf(survey, head.kind, metadata) };
}

/** Its type and the names of its keys. */
async function contentsOf(survey: Survey, kind: TargetKind, metadata: ObjectMeta): Promise<string | undefined> {
  const object = await survey.peek<DataObject>(resourceOf(kind), metadata);
  const keys = Object.keys({ ...object?.data, ...object?.binaryData });
  return object && [object.type, survey.listed(keys) || "no keys"].filter(Boolean).join(": ");
}

function stepOf({ resource, object: { metadata }, health }: Origin, children: Step[]): Step {
  const parent = parentOf(metadata);
  return {
    kind: resource.kind,
    name: keyOf(metadata),
    ...health,
    detail: parent && `made by ${parent.kind} ${parent.name}`,
    children,
  };
}

async function mirrorStep(mirrors: Mirrors, mirror: Mirror): Promise<Step> {
  const detail = mirror.link?.automatic ? "automatic mirror" : "requested mirror";
  return {
    kind: mirror.target.kind,
    name: keyOf(mirror.target),
    ...(await mirrors.healthOf(mirror, true)),
    detail,
    children: [],
  };
}
