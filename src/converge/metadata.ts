// Which of the labels and annotations that a feature wants may be written to a target.
import { FIELD_MANAGER } from "../kube/client.ts";
import type { ObjectMeta } from "../kube/objects.ts";
import { isTrackingAnnotation, isTrackingLabel } from "../kube/tracking.ts";
import type { Content } from "./desired.ts";
import { managersOf } from "./managed-fields.ts";
import type { Entry, Writers } from "./record.ts";
import type { Target } from "./target.ts";

type Field = "labels" | "annotations";

const isTrackingMark = { labels: isTrackingLabel, annotations: isTrackingAnnotation };

function without(content: Content, isDropped: (field: Field, name: string, value: string) => boolean): Content {
  const kept = (field: Field) =>
    Object.fromEntries(Object.entries(content[field] ?? {}).filter(([name, value]) => !isDropped(field, name, value)));
  return { ...content, labels: kept("labels"), annotations: kept("annotations") };
}

export const hasTrackingMarks = ({ labels = {}, annotations = {} }: Content): boolean =>
  Object.keys(labels).some(isTrackingLabel) || Object.keys(annotations).some(isTrackingAnnotation);

export const withoutTrackingMarks = (content: Content): Content =>
  without(content, (field, name) => isTrackingMark[field](name));

/** When two writers want different values for one label or annotation, the one that has written it keeps it. */
export function yieldingTo(others: Writers, content: Content, live: Target | undefined): Content {
  if (others.size === 0) return content;
  const isHeld = (field: Field, name: string) => [...others.values()].some((entry) => entry[field]?.includes(name));
  return without(content, (field, name, value) => isHeld(field, name) && live?.metadata[field]?.[name] !== value);
}

/**
 * A record entry less the tracking marks that a deployer set on the target itself. An entry can list those, because
 * the deployer gave the same mark to the object that the target's metadata was copied from.
 */
export function sparingDeployers(entry: Entry, metadata: ObjectMeta, fieldManager = FIELD_MANAGER): Entry {
  // Each ExternalSecret has a field manager of its own, and all begin alike.
  const isDeployer = (manager: string) => manager.split("/")[0] !== fieldManager.split("/")[0];
  const removable = (field: Field) =>
    entry[field]?.filter((name) => !isTrackingMark[field](name) || !managersOf(metadata, field, name).some(isDeployer));
  return { ...entry, labels: removable("labels"), annotations: removable("annotations") };
}
