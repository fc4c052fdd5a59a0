import type { Cache } from "../kube/cache.ts";
import { keyOf, type KubeObject, type ObjectMeta, type ObjectName, type Resource } from "../kube/objects.ts";

/** The reference to an object's controller, if that is of this kind. */
export const controllerOfKind = ({ ownerReferences }: ObjectMeta, { group, kind }: Resource) =>
  ownerReferences?.find((owner) => owner.controller && owner.kind === kind && owner.apiVersion.startsWith(`${group}/`));

/** The Secrets that each object of a kind controls, for a kind whose objects do not show their Secrets' names. */
export class OwnedSecrets {
  readonly #names = new Map<string, Set<string>>();

  /** @param secrets from `runtime.secretsWithOwners`. */
  constructor(secrets: Cache, resource: Resource) {
    const update = (secret: KubeObject | undefined, change: "add" | "delete") => {
      const owner = secret && controllerOfKind(secret.metadata, resource);
      if (!owner) return;
      const key = keyOf({ namespace: secret.metadata.namespace, name: owner.name });
      const names = this.#names.get(key) ?? new Set();
      names[change](secret.metadata.name);
      if (names.size > 0) this.#names.set(key, names);
      else this.#names.delete(key);
    };
    secrets.onChange(({ previous, next }) => {
      update(previous, "delete");
      update(next, "add");
    });
  }

  /** In order of name. It goes by the owner's name and not its UID, and can be behind the API server. */
  of(owner: ObjectName): string[] {
    return [...(this.#names.get(keyOf(owner)) ?? [])].sort();
  }
}
