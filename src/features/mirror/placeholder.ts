import { RECREATE } from "../../converge/desired.ts";
import type { LiveState } from "../../converge/request.ts";
import { annotateCommand, nameOf, type Target } from "../../converge/target.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { AUTO_REFLECTS, linkOf, REFLECTED_VERSION, REFLECTS, valueOf } from "./annotations.ts";

/** The record's note on a hand-made mirror that Reflector filled before we did. */
export const INHERITED = "reflector";

const HELM_RELEASE = "meta.helm.sh/release-name";

export function isInherited({ live, previous }: LiveState): boolean {
  if (!live || linkOf(live.metadata)?.automatic) return false;
  return previous?.recorded ? previous.content.note === INHERITED : valueOf(live.metadata, REFLECTED_VERSION) !== "";
}

const appliers = ({ managedFields = [] }: ObjectMeta) => managedFields.filter(({ operation }) => operation === "Apply");

function lastApplied(metadata: ObjectMeta): { type?: unknown; data?: unknown; metadata?: Partial<ObjectMeta> } {
  try {
    return (JSON.parse(valueOf(metadata, "kubectl.kubernetes.io/last-applied-configuration")) as object | null) ?? {};
  } catch {
    return {};
  }
}

/**
 * Whether a user's manifest asks for this mirror, though it is marked automatic. That is so of a placeholder applied
 * over an automatic mirror, and of one that Reflector marked because it has its source's name.
 */
export function isDeclared(metadata: ObjectMeta): boolean {
  const asks = (annotations: Record<string, unknown> | undefined, prefix = "") =>
    annotations?.[prefix + REFLECTS] !== undefined && annotations[prefix + AUTO_REFLECTS] === undefined;
  return (
    asks(lastApplied(metadata).metadata?.annotations) ||
    (metadata.managedFields ?? []).some(({ fieldsV1 }) => asks(fieldsV1?.["f:metadata"]?.["f:annotations"], "f:"))
  );
}

/** Each says why the user's next apply would fail if the mirror had another type, and what to do about it. */
const obstacles: ((metadata: ObjectMeta, state: LiveState) => string | undefined)[] = [
  (_metadata, { recreate }) => (recreate === "never" ? `${RECREATE} is "never". Remove that setting.` : undefined),
  (metadata) => {
    // An Update entry always owns `type`, since the server fills it in, and so says nothing.
    const manager = appliers(metadata).find(({ fieldsV1 }) => fieldsV1?.["f:type"])?.manager;
    return manager && `"${manager}" applies its type. Remove "type" from the manifest and apply it again.`;
  },
  (metadata) => {
    const { type, data } = lastApplied(metadata);
    const field = type !== undefined ? '"type"' : data === null ? 'the empty "data"' : undefined;
    return field && `its last-applied manifest holds ${field}. Remove ${field} from the manifest and apply it again.`;
  },
  (metadata) => {
    const serverSide = appliers(metadata).some(
      ({ fieldsV1 }) => fieldsV1?.["f:metadata"]?.["f:annotations"]?.[`f:${HELM_RELEASE}`],
    );
    if (!valueOf(metadata, HELM_RELEASE) || serverSide) return undefined;
    return 'Helm manages it client-side. Remove "type" from its template and run helm upgrade --server-side=true.';
  },
  (_metadata, state) =>
    isInherited(state)
      ? 'Reflector had already filled it. Remove "type" from the manifest, delete the mirror and apply it again.'
      : undefined,
];

/** The Warning for a mirror that keeps the wrong type, or nothing if it may be recreated. */
export function typeObstacle(live: Target, wanted: string, state: LiveState): string | undefined {
  const preamble = `the data was copied, but the type stays ${live.type ?? ""} and not ${wanted}, because`;
  if (live.metadata.finalizers?.length) return `${preamble} it has finalizers. Remove them.`;
  if (state.recreate === "always") return undefined;
  const why = obstacles.map((obstacle) => obstacle(live.metadata, state)).find(Boolean);
  return why && `${preamble} ${why} To recreate it regardless: ${annotateCommand(nameOf(live), `${RECREATE}=always`)}`;
}
