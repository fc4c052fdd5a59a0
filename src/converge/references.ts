import { holdValues, pace, whenThereIsRoom } from "../budget/current.ts";
import type { Client } from "../kube/client.ts";
import type { DataObject } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import type { Job } from "./controller.ts";
import type { Guard } from "./guard.ts";
import { decodeTarget, resourceOf, type Target, type TargetKind, type TargetName } from "./target.ts";
import { objectTopic } from "./topics.ts";

export interface Reference {
  kind: TargetKind;
  name: string;
  namespace?: string | undefined;
}

/** Reads a Secret or ConfigMap, and counts it against the reconcile's budget. */
export const readTarget = (client: Client, name: TargetName): Promise<Target | undefined> =>
  whenThereIsRoom(async () => {
    const object = await client.get<DataObject>(resourceOf(name.kind), name);
    const target = object && decodeTarget(name.kind, object);
    if (target) holdValues(target.data);
    return target;
  });

/** The one way in which a user's object gets to read a Secret or ConfigMap. */
export class References {
  constructor(
    private readonly client: Client,
    private readonly guard: Guard,
  ) {}

  /**
   * Resolves with nothing if there is no such object. Rejects for key material, and for a reference that leaves its
   * namespace. The job, if there is one, is woken when the object changes.
   *
   * @param from the namespace of the object that holds the reference. Absent only if that is cluster-scoped.
   */
  async read(
    job: Pick<Job, "dependsOn"> | undefined,
    from: string | undefined,
    reference: Reference,
  ): Promise<Target | undefined> {
    const { kind, name } = reference;
    const namespace = reference.namespace === "" ? from : (reference.namespace ?? from);
    if (!namespace)
      throw new Problem("InvalidReference", `the reference to ${kind} "${name}" needs a namespace. Add one.`);
    if (from !== undefined && namespace !== from)
      throw new Problem(
        "InvalidReference",
        `${kind} "${namespace}/${name}" is outside namespace "${from}". Remove the reference's namespace.`,
      );
    job?.dependsOn(objectTopic(kind, { namespace, name }));
    const target = await readTarget(this.client, { kind, namespace, name });
    if (target && kind === "Secret" && this.guard.isKeyMaterial(target.metadata))
      throw new Problem(
        "KeyMaterial",
        `Secret "${namespace}/${name}" is key material, which is never read through a reference.`,
      );
    await pace();
    return target;
  }
}
