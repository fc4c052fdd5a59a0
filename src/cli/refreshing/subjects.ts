// Which objects `refresh` acts on.
import { externalSecretSpec } from "../../features/external/api/external-secret.ts";
import {
  CLUSTER_EXTERNAL_SECRETS,
  CLUSTER_PUSH_SECRETS,
  EXTERNAL_SECRETS,
  parentOf,
  PUSH_SECRETS,
  type Declared,
  type SyncStatus,
} from "../../features/external/api/resources.ts";
import { STORES, storesUsedBy, usesGenerator } from "../../features/external/stores/usage.ts";
import { scheduleOf } from "../../features/external/sync/schedule.ts";
import { inBatches } from "../../inspect/cluster-reader.ts";
import { pausedAt } from "../../inspect/health.ts";
import type { KindAndName } from "../../inspect/inspector.ts";
import type { Client, ListOptions } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, qualifiedName, type KubeObject, type Resource } from "../../kube/objects.ts";
import { formatSelector, type Requirement } from "../../kube/selector.ts";
import { currentNamespace, objectName, type ConnectionFlags } from "../connection.ts";
import { UsageError, warn } from "../terminal.ts";

export type Synced = Declared<SyncStatus>;

/** An ExternalSecret or a PushSecret. */
export interface Subject {
  resource: Resource;
  object: Synced;
}

export interface Selection extends ConnectionFlags {
  allNamespaces?: true;
  selector?: Requirement[];
  store?: string;
  /** In lower case. */
  kind?: string;
}

const CHILDREN = new Map([
  [CLUSTER_EXTERNAL_SECRETS, EXTERNAL_SECRETS],
  [CLUSTER_PUSH_SECRETS, PUSH_SECRETS],
]);
export const KINDS = [...CHILDREN.values(), ...CHILDREN.keys()];

export const titleOf = ({ resource, object }: Subject): string => `${resource.kind} ${keyOf(object.metadata)}`;

/** The object of this name, or the children of a cluster-wide one. */
export async function findNamed(client: Client, argument: string, selection: Selection): Promise<Subject[]> {
  const asked = await objectName(argument, selection);
  const kinds = KINDS.filter(({ kind, namespaced }) =>
    selection.kind ? kind.toLowerCase() === selection.kind : namespaced || !argument.includes("/"),
  );
  for (const resource of kinds) {
    const object = await client.get<Synced>(resource, asked);
    if (!object) continue;
    const child = CHILDREN.get(resource);
    const isChild = ({ metadata }: Synced): boolean => parentOf(metadata)?.uid === object.metadata.uid;
    const objects = child ? (await client.list<Synced>(child)).filter(isChild) : [object];
    if (objects.length === 0) throw new Error(`${resource.kind} ${asked.name} selects no namespace`);
    return objects.map((each) => ({ resource: child ?? resource, object: each }));
  }
  throw new Error(`there is no ${kinds.map(({ kind }) => kind).join(" or ")} named ${keyOf(asked)}`);
}

/** The objects that pass every flag. It throws if there is none, as after a misspelt store. */
export async function findSelected(client: Client, selection: Selection): Promise<Subject[]> {
  const store = selection.store === undefined ? undefined : parseStore(selection.store);
  const namespace = store?.namespace ?? (selection.allNamespaces ? undefined : await currentNamespace(selection));
  const labelSelector = formatSelector({ matchExpressions: selection.selector }) || undefined;
  const kinds = KINDS.filter(({ kind, namespaced }) =>
    selection.kind ? kind.toLowerCase() === selection.kind : namespaced,
  );
  const subjects: Subject[] = [];
  for (const asked of kinds) {
    const resource = CHILDREN.get(asked) ?? asked;
    for (const object of await listAllowed<Synced>(client, resource, { namespace, labelSelector }))
      if (asked === resource || parentOf(object.metadata)?.kind === asked.kind) subjects.push({ resource, object });
  }
  const found = store ? await usingStore(client, subjects, store) : subjects;
  if (found.length > 0) return found;
  const where = namespace ? ` in namespace "${namespace}". Try -A` : "";
  throw new Error(`no ${kinds.map(({ kind }) => kind).join(" or ")} is selected${where}`);
}

/** A kind with no CRD has no objects. One that is forbidden gives a warning. */
function listAllowed<T extends KubeObject>(client: Client, resource: Resource, options: ListOptions): Promise<T[]> {
  return client.list<T>(resource, options).catch((error: unknown) => {
    if (!hasStatus(error, 403, 404)) throw error;
    if (error.status === 403) warn(`you may not list ${qualifiedName(resource)}, so they are left out`);
    return [];
  });
}

function parseStore(text: string): Partial<KindAndName> {
  const [, prefix, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  if (!name) throw new UsageError(`--store takes NAME, KIND/NAME or NAMESPACE/NAME, not "${text}"`);
  const kind = STORES.find((each) => each.kind.toLowerCase() === prefix?.toLowerCase())?.kind;
  return kind ? { kind, name } : { namespace: prefix, name };
}

async function usingStore(client: Client, subjects: Subject[], wanted: Partial<KindAndName>): Promise<Subject[]> {
  const lists = new Map<string, Promise<KubeObject[]>>();
  const found = await inBatches(subjects, async (subject) => {
    const used = await storesUsedBy(subject.resource, subject.object, (stores) => {
      const namespace = stores.namespaced ? subject.object.metadata.namespace : undefined;
      const id = keyOf({ namespace, name: stores.kind });
      const list = lists.get(id) ?? listAllowed(client, stores, { namespace });
      lists.set(id, list);
      return list;
    });
    return used.some(({ kind, name }) => name === wanted.name && kind === (wanted.kind ?? kind)) ? [subject] : [];
  });
  return found.flat();
}

/** Why an object is not to be refreshed, if it is not. */
export function obstacleTo({ resource, object }: Subject, { regenerate }: { regenerate?: true }): string | undefined {
  const paused = pausedAt(object.metadata);
  if (paused) return paused.message;
  const spec = resource === EXTERNAL_SECRETS ? externalSecretSpec.safeParse(object.spec).data : undefined;
  const schedule = spec && scheduleOf(object, { ...spec, syncWindows: undefined }, Date.now());
  if (schedule?.policy === "once" && !schedule.due)
    return "its refresh policy syncs only once. To sync it again, delete its Secret, or change the policy";
  if (!regenerate && usesGenerator(resource, object))
    return "a refresh would replace its generated values. To allow that, name it or add --regenerate";
  return undefined;
}
