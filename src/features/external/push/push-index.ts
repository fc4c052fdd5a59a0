import type { Job } from "../../../converge/controller.ts";
import type { Topics } from "../../../converge/topics.ts";
import type { Cache } from "../../../kube/cache.ts";
import { pushSecretSpec } from "../api/push-secret.ts";
import { peek } from "../api/read.ts";
import type { Named } from "../support.ts";
import { readLedger, type PushSecret } from "./ledger.ts";

const topicOf = ({ kind, name }: Named, namespace = "") =>
  `deletions:${kind === "SecretStore" ? namespace : ""}/${name}`;

/** The stores that a PushSecret will have to delete from, as topics. */
function needsOf(object: PushSecret | undefined): Set<string> {
  const spec = peek(pushSecretSpec, object);
  if (!object || spec?.deletionPolicy !== "Delete") return new Set();
  const named = spec.secretStoreRefs.flatMap(({ kind, name }) => (name ? [{ kind, name }] : []));
  return new Set(
    [...named, ...readLedger(object).map(({ store }) => store)].map((store) =>
      topicOf(store, object.metadata.namespace),
    ),
  );
}

/** What the cluster's PushSecrets, taken together, ask of each store. */
export class PushIndex {
  readonly #users = new Map<string, Set<string>>();

  constructor(cache: Cache<PushSecret>, topics: Topics) {
    cache.onChange(({ key, previous, next }) => {
      const needs = needsOf(next);
      for (const topic of new Set([...needsOf(previous), ...needs])) {
        const users = this.#users.get(topic) ?? new Set();
        const wasNeeded = users.size > 0;
        if (needs.has(topic)) users.add(key);
        else users.delete(key);
        if (users.size > 0) this.#users.set(topic, users);
        else this.#users.delete(topic);
        if (wasNeeded !== users.size > 0) topics.publish(topic);
      }
    });
  }

  /** Whether the store must outlive a PushSecret. The store's job is woken when that changes. */
  needsToDeleteFrom(job: Job, store: Named): boolean {
    const topic = topicOf(store, job.namespace);
    job.dependsOn(topic);
    return this.#users.has(topic);
  }
}
