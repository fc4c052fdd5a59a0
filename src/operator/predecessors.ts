// Notices a replaced tool that is still at work on objects that this install serves.
import { FIELD_MANAGER } from "../kube/client.ts";
import type { Events } from "../kube/events.ts";
import type { Log } from "../kube/log.ts";
import { keyOf, type KubeObject, type ManagedFieldsEntry, type ObjectMeta, type Resource } from "../kube/objects.ts";

const TITLES = {
  "sealed-secrets": "Sealed Secrets",
  secreter: "secreter",
  reflector: "Reflector",
  "external-secrets": "External Secrets Operator",
};
type Tool = keyof typeof TITLES;

const BY_GROUP = new Map<string, Tool>([
  ["bitnami.com", "sealed-secrets"],
  ["k8s.amaiz.com", "secreter"],
  ["external-secrets.io", "external-secrets"],
]);

/** A Go program's field manager is its file's name. */
const BY_OWNER = new Map<string, [Tool, RegExp]>([
  ["SealedSecret", ["sealed-secrets", /^(controller|sealed-secrets.*)$/]],
  ["EncryptedSecret", ["secreter", /^secreter/]],
]);

const REFLECTED_AT = "f:reflector.v1.k8s.emberstack.com/reflected-at";
const REPEAT_MS = 10 * 60_000;

interface Suspect {
  tool: Tool;
  /** Our controller that would serve the object. */
  kind: string;
}

interface Sighting extends Suspect {
  resource: Resource;
  metadata: ObjectMeta;
  manager: string;
  at: number;
}

/**
 * Only a controller writes a status, and only Reflector stamps a mirror. On its Secrets, External Secrets Operator has
 * the same field manager as we do, so the status is all that shows it.
 */
function suspectOf(resource: Resource, metadata: ObjectMeta, entry: ManagedFieldsEntry): Suspect | undefined {
  const ofGroup = BY_GROUP.get(resource.group);
  if (ofGroup) return entry.subresource === "status" ? { tool: ofGroup, kind: resource.kind } : undefined;
  if (entry.fieldsV1?.["f:metadata"]?.["f:annotations"]?.[REFLECTED_AT])
    return { tool: "reflector", kind: `${resource.kind}Mirror` };
  const kind = metadata.ownerReferences?.find(({ controller }) => controller)?.kind ?? "";
  const [tool, managers] = BY_OWNER.get(kind) ?? [];
  return tool && managers?.test(entry.manager ?? "") ? { tool, kind } : undefined;
}

export class Predecessors {
  /** When each tool was last seen to write, in epoch milliseconds. */
  readonly lastWrites = new Map<Tool, number>();
  readonly #warned = new Map<Tool, number>();
  readonly #sightings = new Map<string, Sighting>();
  /** managedFields has whole seconds. */
  readonly #since = Math.floor(Date.now() / 1000) * 1000;

  constructor(
    private readonly log: Log,
    private readonly events: Events,
    private readonly ours: {
      leading: () => boolean;
      /** False for an object that is left to the other tool, as by a controller class. */
      serves: (kind: string, key: string) => boolean;
    },
  ) {}

  inspect(resource: Resource, { metadata }: KubeObject): void {
    if (!this.ours.leading()) return;
    for (const entry of metadata.managedFields ?? []) {
      const { manager = "", time = "" } = entry;
      if (manager === FIELD_MANAGER || manager.startsWith("kubectl")) continue;
      const at = Date.parse(time);
      const suspect = at >= this.#since ? suspectOf(resource, metadata, entry) : undefined;
      if (!suspect) continue;
      const { name, namespace, uid } = metadata;
      const sighting = { ...suspect, resource, metadata: { name, namespace, uid }, manager, at };
      this.#sightings.set(`${resource.kind} ${keyOf(metadata)}`, sighting);
    }
  }

  /** Apart from `inspect`, because the other tool may write before our first turn has shown whose an object is. */
  report(): void {
    for (const { tool, kind, resource, metadata, manager, at } of this.#sightings.values()) {
      if (!this.ours.serves(kind, keyOf(metadata))) continue;
      this.lastWrites.set(tool, Math.max(at, this.lastWrites.get(tool) ?? 0));
      if (at - (this.#warned.get(tool) ?? 0) < REPEAT_MS) continue;
      this.#warned.set(tool, at);
      const message =
        `${TITLES[tool]} seems to be still running: field manager ${JSON.stringify(manager)} wrote to this ` +
        `${resource.kind}, which Sealwright serves. Stop it, but do not uninstall it before reading \`sealwright migrate\`.`;
      this.log.warn({ kind: resource.kind, object: keyOf(metadata), reason: "ReplacedControllerRunning" }, message);
      this.events.warning(resource, { metadata }, "ReplacedControllerRunning", message);
    }
    this.#sightings.clear();
  }
}
