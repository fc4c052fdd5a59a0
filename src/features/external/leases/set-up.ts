import type { Job, ReconcileResult } from "../../../converge/controller.ts";
import { originalOf } from "../../../converge/guard.ts";
import type { Cache } from "../../../kube/cache.ts";
import { hasStatus } from "../../../kube/errors.ts";
import { CONFIG_MAPS, parseKey, SECRETS, type ObjectMeta } from "../../../kube/objects.ts";
import type { Context } from "../context.ts";
import type { ExternalSecret } from "../sync/context.ts";
import { Keeper, mirrorsTopic } from "./keeper.ts";
import { LEDGER_SELECTOR, ownerOfLedger } from "./ledger.ts";

/** The key of the job that looks for ledgers. No ExternalSecret has it. */
const SEARCH = "search";
const SEARCH_MS = 60_000;

/** Runs the keeper for each ledger. Returns the function that queues one, by its ExternalSecret's key. */
export function keepLeases(
  context: Context,
  served: Cache<ExternalSecret>,
  whyLeft: (job: Job, object: ExternalSecret) => string | undefined,
): (key: string) => void {
  const { runtime } = context;
  if (runtime.preview) return () => undefined;
  const keeper = new Keeper(context, served, whyLeft);
  const isServed = (namespace: string) => runtime.namespaces?.includes(namespace) ?? true;

  function notice(metadata: ObjectMeta): void {
    const key = metadata.namespace === runtime.namespace ? ownerOfLedger(metadata) : undefined;
    if (key && isServed(parseKey(key).namespace) && !controller.stateOf(key)) controller.enqueue(key);
  }

  /** For an install that does not watch its own namespace. */
  async function search(job: Job): Promise<ReconcileResult> {
    const query = { namespace: runtime.namespace, labelSelector: LEDGER_SELECTOR, metadataOnly: true };
    const ledgers = await runtime.client
      .list(SECRETS, query)
      .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error as Error)));
    for (const { metadata } of ledgers) notice(metadata);
    job.after(SEARCH_MS);
    return { state: "skipped", why: "it only looks for ledgers" };
  }

  const controller = runtime.control({
    kind: "Leases",
    reconcile: (job) => (job.key === SEARCH ? search(job) : keeper.reconcile(job)),
  });
  if (!isServed(runtime.namespace)) controller.enqueue(SEARCH);
  runtime.metadata(SECRETS).onChange(({ next }) => next && notice(next.metadata));
  for (const resource of [SECRETS, CONFIG_MAPS])
    runtime.metadata(resource).onChange(({ next, initial }) => {
      const original = initial ? undefined : originalOf(next?.metadata);
      if (original) runtime.topics.publish(mirrorsTopic(original));
    });
  return (key) => controller.enqueue(key);
}
