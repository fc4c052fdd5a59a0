// One pass of the whole operator against clients that write nothing.
import { setTimeout as sleep } from "node:timers/promises";
import { RECORD_KEY_NAME } from "../../converge/guard.ts";
import { DryRunClient } from "../../kube/dry-run.ts";
import { hasStatus } from "../../kube/errors.ts";
import { silentLog, type Log } from "../../kube/log.ts";
import { CRDS, qualifiedName, SECRETS, type KubeObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { assembleCore, type Core } from "../core.ts";
import { features } from "../features.ts";
import type { Options } from "../flags.ts";
import { connectAs, setUpFeatures } from "../start.ts";
import { Changes, type Change } from "./changes.ts";
import { Warnings, type Warning } from "./warnings.ts";

export interface Differences {
  checked: number;
  changes: Change[];
  warnings: Warning[];
}

const POLL_MS = 20;

/** @param namespace the operator's. */
export async function findDifferences(
  options: Options,
  namespace: string,
  onProgress: (checked: number, total: number) => void,
): Promise<Differences> {
  const { transport, ...identity } = await connectAs(options, namespace);
  const changes = new Changes();
  const client = new DryRunClient(transport, {
    amend: (object) => features.reduce<KubeObject>((amended, feature) => feature.asIfDue?.(amended) ?? amended, object),
    // The writes of Secrets and ConfigMaps are reported by the Writer. The rest of those are the operator's own.
    onWrite: (resource, before, after) => resource.group && changes.child(resource, before, after),
  });
  const events = new Warnings(client, silentLog);
  // A watch that fails is logged and tried again for ever. Here it ends the run, since half a view would show no change.
  let fail: (error: Error) => void;
  const failure = new Promise<never>((_resolve, reject) => (fail = reject));
  failure.catch(() => undefined);
  const log: Log = {
    ...silentLog,
    warn: ({ resource }, message) => resource && !String(resource).startsWith(CRDS.plural) && fail(new Error(message)),
  };
  const preview = Object.assign(changes, { events });
  const core = assembleCore({ client, log, options, ...identity, leading: () => true, preview });
  try {
    // A new sealing key changes no Secret, and takes seconds to make.
    await setUpFeatures(core, Object.assign({}, options, { keyRenewPeriod: 0, keyCutoffTime: 0, keySize: 2048 }));
    await Promise.race([failure, core.watches.start()]);
    for (const resource of core.watches.unserved()) {
      const message = `it does not serve ${resource.version}, so its objects were not checked and would not be served. Upgrade the CRD.`;
      changes.result(CRDS.kind, qualifiedName(resource), new Problem("Unsupported", message));
    }
    warnOfKeyElsewhere(core);
    await core.journal.discover().catch((error: unknown) => hasStatus(error, 403) || Promise.reject(error as Error));
    await core.journal.replayAll();
    await Promise.race([failure, untilIdle(core, (waiting) => onProgress(changes.checked, changes.checked + waiting))]);
    return { checked: changes.checked, changes: changes.list(), warnings: [...events.all.values()] };
  } finally {
    core.watches.stop();
    for (const { queue } of core.controllers) void queue.pause();
    await Promise.allSettled(core.cleanUps.map(async (cleanUp) => cleanUp()));
    transport.close();
  }
}

/** Without the operator's own key no record verifies, and salted values are listed as changes that it would not make. */
function warnOfKeyElsewhere({ runtime, watches }: Core): void {
  const secrets = watches.metadata(SECRETS);
  if (secrets.get({ namespace: runtime.namespace, name: RECORD_KEY_NAME })) return;
  for (const key of secrets.values()) {
    const { namespace = "", name } = key.metadata;
    if (name !== RECORD_KEY_NAME) continue;
    const message = `this run has the operator in "${runtime.namespace}". For the one whose key this is, add --controller-namespace=${namespace}.`;
    runtime.events.warning(SECRETS, key, "KeysElsewhere", message);
  }
}

async function untilIdle({ controllers }: Core, onProgress: (waiting: number) => void): Promise<void> {
  for (const { queue } of controllers) queue.resume();
  while (!controllers.every(({ queue }) => queue.isIdle)) {
    onProgress(controllers.reduce((total, controller) => total + controller.queue.depth, 0));
    await sleep(POLL_MS);
  }
}
