import type { DataObject, FieldSet, ManagedFieldsEntry, ObjectMeta } from "../kube/objects.ts";

const namesIn = (fields: FieldSet | undefined): string[] =>
  Object.keys(fields ?? {}).flatMap((field) => (field.startsWith("f:") ? [field.slice(2)] : []));

/** The keys, labels and annotations that a field manager holds, or nothing if it holds no part of the object. */
export function heldBy(metadata: ObjectMeta, manager: string) {
  const sets = (metadata.managedFields ?? [])
    .filter((entry) => entry.manager === manager)
    .map((entry) => entry.fieldsV1);
  if (sets.length === 0) return undefined;
  return {
    keys: sets.flatMap((fields) => namesIn(fields?.["f:data"])),
    labels: sets.flatMap((fields) => namesIn(fields?.["f:metadata"]?.["f:labels"])),
    annotations: sets.flatMap((fields) => namesIn(fields?.["f:metadata"]?.["f:annotations"])),
  };
}

/** The field managers that hold one label or annotation. */
export const managersOf = ({ managedFields = [] }: ObjectMeta, field: "labels" | "annotations", name: string) =>
  managedFields
    .filter(({ fieldsV1 }) => fieldsV1?.["f:metadata"]?.[`f:${field}`]?.[`f:${name}`])
    .map(({ manager = "" }) => manager);

/** The field manager other than ours that wrote last. */
export function lastOtherManager(metadata: ObjectMeta | undefined, ours: string): string | undefined {
  const others = (metadata?.managedFields ?? []).filter((entry) => entry.manager !== ours);
  return others.sort((a, b) => (a.time ?? "").localeCompare(b.time ?? "")).at(-1)?.manager;
}

const isLeaf = (fields: FieldSet | undefined): boolean => Object.keys(fields ?? {}).length === 0;

function childOf(value: unknown, field: string): unknown {
  const name = field.slice(2);
  return typeof value === "object" && value && Object.hasOwn(value, name)
    ? (value as Record<string, unknown>)[name]
    : undefined;
}

/** The part of a field set whose values are the same before and after. */
function unchanged(fields: FieldSet, before: unknown, after: unknown): FieldSet {
  const kept = Object.entries(fields).flatMap(([field, inner = {}]): [string, FieldSet][] => {
    if (!field.startsWith("f:")) return [[field, inner]];
    const [was, is] = [childOf(before, field), childOf(after, field)];
    if (isLeaf(inner)) return typeof is === "object" || was === is ? [[field, inner]] : [];
    const rest = unchanged(inner, was, is);
    return isLeaf(rest) ? [] : [[field, rest]];
  });
  return Object.fromEntries(kept);
}

function without(fields: FieldSet, taken: FieldSet): FieldSet {
  const kept = Object.entries(fields).flatMap(([field, inner = {}]): [string, FieldSet][] => {
    const other = taken[field];
    if (!other) return [[field, inner]];
    const rest = without(inner, other);
    return isLeaf(rest) ? [] : [[field, rest]];
  });
  return Object.fromEntries(kept);
}

/** What other managers would still hold, had `before` been updated to `after` and not made again. */
export function survivingManagers(before: DataObject, after: DataObject, ours: string): ManagedFieldsEntry[] {
  return (before.metadata.managedFields ?? [])
    .filter((entry) => entry.manager !== ours)
    .map((entry) => ({ ...entry, fieldsV1: unchanged(entry.fieldsV1 ?? {}, before, after) }))
    .filter((entry) => !isLeaf(entry.fieldsV1));
}

/** The managedFields of a newly made object, with other managers' fields given back to them. */
export function restoreManagers(created: ObjectMeta, others: ManagedFieldsEntry[]): ManagedFieldsEntry[] {
  const current = created.managedFields ?? [];
  const absent = others.filter(
    (other) => !current.some((entry) => entry.manager === other.manager && entry.operation === other.operation),
  );
  const shrink = (fields: FieldSet = {}) => absent.reduce((rest, other) => without(rest, other.fieldsV1 ?? {}), fields);
  return [
    ...absent,
    ...current.map((entry) => (entry.operation === "Apply" ? entry : { ...entry, fieldsV1: shrink(entry.fieldsV1) })),
  ];
}
