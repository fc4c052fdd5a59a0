import { OUR_PREFIX, whyIneffective } from "../converge/annotations.ts";
import type { Events } from "../kube/events.ts";
import { keyOf, type KubeObject, type Resource } from "../kube/objects.ts";

const MOST_FOR_ONE_OBJECT = 3;
/** A standby never reports, and does not learn of deletions here. */
const MOST_WAITING = 1000;

/** Warns of each `sealwright.dev/` annotation that means nothing, on any object that is watched. */
export class UnknownAnnotations {
  readonly #waiting = new Map<string, () => void>();

  constructor(
    private readonly events: Events,
    private readonly known: ReadonlySet<string>,
  ) {}

  inspect(resource: Resource, { metadata: { name, namespace, uid, annotations = {} } }: KubeObject): void {
    const unknown = Object.keys(annotations)
      .filter((annotation) => annotation.startsWith(OUR_PREFIX) && !this.known.has(annotation))
      .slice(0, MOST_FOR_ONE_OBJECT);
    if (unknown.length + this.#waiting.size === 0) return;
    const id = `${resource.kind} ${keyOf({ namespace, name })}`;
    this.#waiting.delete(id);
    if (unknown.length === 0 || this.#waiting.size >= MOST_WAITING) return;
    this.#waiting.set(id, () => {
      for (const message of unknown.flatMap((annotation) => whyIneffective(annotation, this.known) ?? []))
        this.events.warning(resource, { metadata: { name, namespace, uid } }, "UnknownAnnotation", message);
    });
  }

  /** Apart from `inspect`, because objects are listed before this replica may write. */
  report(): void {
    for (const warn of this.#waiting.values()) warn();
    this.#waiting.clear();
  }
}
