import { setTimeout as sleep } from "node:timers/promises";
import { Option, type Command } from "commander";
import { conditionOf } from "../converge/status.ts";
import { FORCE_SYNC } from "../features/external/api/annotations.ts";
import { externalSecretSpec } from "../features/external/api/external-secret.ts";
import {
  CLUSTER_EXTERNAL_SECRETS,
  CLUSTER_PUSH_SECRETS,
  EXTERNAL_SECRETS,
  parentOf,
  PUSH_SECRETS,
  type Declared,
  type SyncStatus,
} from "../features/external/api/resources.ts";
import { scheduleOf } from "../features/external/sync/schedule.ts";
import { versionOf } from "../features/external/sync/upstream.ts";
import { inBatches } from "../inspect/cluster-reader.ts";
import { pausedAt } from "../inspect/health.ts";
import type { Client } from "../kube/client.ts";
import { hasStatus } from "../kube/errors.ts";
import { keyOf, type ObjectName, type Resource } from "../kube/objects.ts";
import {
  addConnectionFlags,
  duration,
  namespaceOption,
  objectName,
  openCluster,
  type ConnectionFlags,
} from "./connection.ts";
import { GoStyleCommand, oneOf } from "./flags.ts";
import { examples, fail, print } from "./terminal.ts";

interface Options extends ConnectionFlags {
  kind?: string;
  timeout?: number;
}

type Synced = Declared<SyncStatus>;

const CHILDREN = new Map([
  [CLUSTER_EXTERNAL_SECRETS, EXTERNAL_SECRETS],
  [CLUSTER_PUSH_SECRETS, PUSH_SECRETS],
]);
const KINDS = [...CHILDREN.values(), ...CHILDREN.keys()];

const TIMEOUT_MS = 60_000;
/** A sync that fails just as the last one did changes no status, so there is nothing to wait for but success. */
const STILL_FAILING_MS = 10_000;

export function command(): Command {
  const refresh = new GoStyleCommand("refresh")
    .summary("sync an ExternalSecret or a PushSecret now, and wait for the result")
    .description("Sync an ExternalSecret or a PushSecret now, and wait for the result. Generated values are made anew.")
    .argument("<namespace/name>", "the object, or the bare name of a cluster-wide one")
    .addOption(namespaceOption("the namespace, for a bare name"))
    .addOption(
      oneOf(
        new Option("--kind <kind>", "which, if several kinds share the name"),
        KINDS.map(({ kind }) => kind.toLowerCase()),
      ),
    )
    .option("--timeout <duration>", "how long to wait (default: 1m)", duration);
  return addConnectionFlags(refresh)
    .addHelpText(
      "after",
      examples("sealwright refresh shop/db", "sealwright refresh registry --kind ClusterExternalSecret"),
    )
    .action(run);
}

async function run(argument: string, options: Options): Promise<void> {
  const client = await openCluster(options);
  const asked = await objectName(argument, options);
  const kinds = KINDS.filter(({ kind, namespaced }) =>
    options.kind ? kind.toLowerCase() === options.kind : namespaced || !argument.includes("/"),
  );
  for (const resource of kinds) {
    const object = await client.get<Synced>(resource, asked);
    if (!object) continue;
    const child = CHILDREN.get(resource);
    const isChild = ({ metadata }: Synced): boolean => parentOf(metadata)?.uid === object.metadata.uid;
    const objects = child ? (await client.list<Synced>(child)).filter(isChild) : [object];
    if (objects.length === 0) throw new Error(`${resource.kind} ${asked.name} selects no namespace`);
    await inBatches(objects, (each) => refresh(client, child ?? resource, each, options.timeout).catch(fail));
    return;
  }
  throw new Error(`there is no ${kinds.map(({ kind }) => kind).join(" or ")} named ${keyOf(asked)}`);
}

async function refresh(client: Client, resource: Resource, object: Synced, timeout: number | undefined): Promise<void> {
  const title = `${resource.kind} ${keyOf(object.metadata)}`;
  const obstacle =
    pausedAt(object.metadata)?.message ?? (resource === EXTERNAL_SECRETS ? whyNeverRefreshed(object) : undefined);
  if (obstacle) throw new Error(`${title} is not refreshed: ${obstacle}`);

  const patch = { metadata: { annotations: { [await triggerFor(client, object)]: new Date().toISOString() } } };
  const before = conditionOf(
    await client.patch<Synced>(resource, object.metadata, patch, { fieldManager: "sealwright-cli" }),
  );
  const patience = timeout ?? (before?.status === "False" ? STILL_FAILING_MS : TIMEOUT_MS);
  const outcome = await poll(client, resource, object.metadata, patience, ({ metadata, status }, ready) => {
    if (ready?.status === "False") return before?.status !== "False" || before.message !== ready.message;
    return status?.syncedResourceVersion === versionOf(metadata, status?.syncedResourceVersion);
  });
  const last = outcome ?? before;
  if (last?.status === "False")
    throw new Error(`${title} ${outcome ? "failed" : "is still failing"}: ${last.message ?? ""}`);
  if (!outcome)
    throw new Error(
      `${title} was not synced in ${patience / 1000} s. Check that the operator is running and serves it`,
    );
  print(`${title}: ${outcome.message ?? "synced"}`);
}

function whyNeverRefreshed(object: Synced): string | undefined {
  const spec = externalSecretSpec.safeParse(object.spec).data;
  const schedule = spec && scheduleOf(object, { ...spec, syncWindows: undefined }, Date.now());
  if (schedule?.policy !== "once" || schedule.due) return undefined;
  return "its refresh policy syncs only once. To sync it again, delete its Secret, or change the policy";
}

/** A parent copies its own force-sync annotation over its children's, so take the spelling that it does not use. */
async function triggerFor(client: Client, { metadata }: Synced): Promise<string> {
  const owner = parentOf(metadata);
  const resource = KINDS.find(({ kind }) => kind === owner?.kind);
  const reading = owner && resource && client.get(resource, { name: owner.name });
  const parent = await reading?.catch((error: unknown) =>
    hasStatus(error, 403) ? undefined : Promise.reject(error as Error),
  );
  return FORCE_SYNC.find((name) => !JSON.stringify(parent ?? {}).includes(`"${name}":`)) ?? "force-sync";
}

/** Resolves to the Ready condition once `isSettled`, or to undefined when the time is up. */
async function poll(
  client: Client,
  resource: Resource,
  name: ObjectName,
  timeoutMs: number,
  isSettled: (object: Synced, ready: ReturnType<typeof conditionOf>) => boolean,
): Promise<ReturnType<typeof conditionOf>> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 50; Date.now() < deadline; pause = Math.min(pause * 2, 1000)) {
    await sleep(pause);
    const object = await client.get<Synced>(resource, name);
    if (!object) throw new Error(`${resource.kind} ${keyOf(name)} was deleted`);
    if (isSettled(object, conditionOf(object))) return conditionOf(object);
  }
  return undefined;
}
