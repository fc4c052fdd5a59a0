// Notices a replaced tool that is still at work on objects that this install serves.
import { FIELD_MANAGER, METADATA_MANAGER } from "../kube/client.ts";
import type { Events } from "../kube/events.ts";
import type { Log } from "../kube/log.ts";
import {
  keyOf,
  qualifiedName,
  type KubeObject,
  type ManagedFieldsEntry,
  type ObjectMeta,
  type Resource,
} from "../kube/objects.ts";
import { TOOLS, type Tool } from "./replaced-tools.ts";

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
  const suspect = (kind: string, isIt: (tool: Tool) => unknown) =>
    TOOLS.filter(isIt).map((tool) => ({ tool, kind }))[0];
  if (entry.manager === "Reloader") return suspect(resource.kind, ({ feature }) => feature === "restart");
  if (resource.group)
    return suspect(resource.kind, ({ crds }) => entry.subresource === "status" && crds?.test(qualifiedName(resource)));
  if (entry.fieldsV1?.["f:metadata"]?.["f:annotations"]?.[REFLECTED_AT])
    return suspect(`${resource.kind}Mirror`, ({ feature }) => feature === "mirror");
  const owner = metadata.ownerReferences?.find(({ controller }) => controller)?.kind ?? "";
  return suspect(owner, ({ writes }) => writes?.owner === owner && writes.manager.test(entry.manager ?? ""));
}

export class ReplacedToolDetector {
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
      if ([FIELD_MANAGER, METADATA_MANAGER].includes(manager) || manager.startsWith("kubectl")) continue;
      const at = Date.parse(time);
      const suspect = at >= this.#since ? suspectOf(resource, metadata, entry) : undefined;
      if (!suspect) continue;
      const { name, namespace, uid } = metadata;
      const sighting = { ...suspect, resource, metadata: { name, namespace, uid }, manager, at };
      this.#sightings.set(`${resource.kind} ${keyOf(metadata)}`, sighting);
    }
  }

  /** Apart from `inspect`, because the other tool may write before our first reconcile has shown whose an object is. */
  report(): void {
    for (const { tool, kind, resource, metadata, manager, at } of this.#sightings.values()) {
      if (!this.ours.serves(kind, keyOf(metadata))) continue;
      this.lastWrites.set(tool, Math.max(at, this.lastWrites.get(tool) ?? 0));
      if (at - (this.#warned.get(tool) ?? 0) < REPEAT_MS) continue;
      this.#warned.set(tool, at);
      const message =
        `${tool.title} seems to be still running: field manager ${JSON.stringify(manager)} wrote to this ` +
        `${resource.kind}, which Sealwright serves. Stop it, but do not uninstall it before reading \`sealwright migrate\`.`;
      this.log.warn({ kind: resource.kind, object: keyOf(metadata), reason: "ReplacedControllerRunning" }, message);
      this.events.warning(resource, { metadata }, "ReplacedControllerRunning", message);
    }
    this.#sightings.clear();
  }
}
