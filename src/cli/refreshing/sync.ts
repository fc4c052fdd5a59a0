// Asks the operator to sync objects, and waits for what their statuses say.
import { setTimeout as sleep } from "node:timers/promises";
import { conditionOf, type Condition } from "../../converge/status.ts";
import { FORCE_SYNC } from "../../features/external/api/annotations.ts";
import { parentOf } from "../../features/external/api/resources.ts";
import { versionOf } from "../../features/external/sync/upstream.ts";
import { messageOf } from "../../formats/text.ts";
import { inBatches } from "../../inspect/cluster-reader.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { KINDS, titleOf, type Subject, type Synced } from "./subjects.ts";

interface Result {
  isSynced: boolean;
  line: string;
}

interface Waiting extends Subject {
  /** Its Ready condition when the sync was asked for. */
  before: Condition | undefined;
}

const TIMEOUT_MS = 60_000;
/** A sync that fails just as the last one did changes no status, so there is nothing to wait for but success. */
const STILL_FAILING_MS = 10_000;
/** Up to this many objects are read one by one, which needs no right to list. */
const FEW = 16;

const failure = (line: string): Result => ({ isSynced: false, line });

/** Yields each object's result as it comes. The time limit starts anew with each, since the rest may be queued behind it. */
export async function* syncAll(client: Client, subjects: Subject[], timeout?: number): AsyncGenerator<Result> {
  const asked = await inBatches(subjects, (subject) =>
    ask(client, subject).catch((error: unknown) =>
      failure(`${titleOf(subject)} is not refreshed: ${messageOf(error)}`),
    ),
  );
  yield* asked.filter((each) => "line" in each);
  let waiting = asked.filter((each) => "before" in each);
  let lastResultAt = Date.now();
  for (let pause = 50; waiting.length > 0; pause = Math.min(pause * 2, 1000)) {
    await sleep(pause);
    const objects = await readAgain(client, waiting);
    const results = waiting.map((subject, index) => resultOf(subject, objects[index]));
    waiting = waiting.filter((_, index) => !results[index]);
    if (results.some(Boolean)) lastResultAt = Date.now();
    yield* results.filter((result) => result !== undefined);

    const patience = timeout ?? (waiting.every(wasFailing) ? STILL_FAILING_MS : TIMEOUT_MS);
    if (Date.now() - lastResultAt >= patience) return yield* waiting.map((subject) => timedOut(subject, patience));
  }
}

async function ask(client: Client, subject: Subject): Promise<Waiting> {
  const { resource, object } = subject;
  const patch = { metadata: { annotations: { [await triggerFor(client, object)]: new Date().toISOString() } } };
  const patched = await client.patch<Synced>(resource, object.metadata, patch, { fieldManager: "sealwright-cli" });
  return { ...subject, before: conditionOf(patched) };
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

/** In the same order, with nothing for one that was deleted. */
async function readAgain(client: Client, subjects: Subject[]): Promise<(Synced | undefined)[]> {
  if (subjects.length <= FEW)
    return inBatches(subjects, ({ resource, object }) => client.get<Synced>(resource, object.metadata));
  const [first, other] = new Set(subjects.map(({ object }) => object.metadata.namespace));
  const found = new Map<string, Synced>();
  for (const resource of new Set(subjects.map((subject) => subject.resource)))
    for (const object of await client.list<Synced>(resource, { namespace: other ? undefined : first }))
      found.set(titleOf({ resource, object }), object);
  return subjects.map((subject) => found.get(titleOf(subject)));
}

const wasFailing = ({ before }: Waiting): boolean => before?.status === "False";

function resultOf(subject: Waiting, now: Synced | undefined): Result | undefined {
  const title = titleOf(subject);
  if (!now) return failure(`${title} was deleted`);
  const ready = conditionOf(now);
  if (ready?.status === "False") {
    const isNews = !wasFailing(subject) || subject.before?.message !== ready.message;
    return isNews ? failure(`${title} failed: ${ready.message ?? ""}`) : undefined;
  }
  const synced = now.status?.syncedResourceVersion;
  if (!ready || synced !== versionOf(now.metadata, synced)) return undefined;
  return { isSynced: true, line: `${title}: ${ready.message ?? "synced"}` };
}

const timedOut = (subject: Waiting, patience: number): Result =>
  failure(
    wasFailing(subject)
      ? `${titleOf(subject)} is still failing: ${subject.before?.message ?? ""}`
      : `${titleOf(subject)} was not synced in ${patience / 1000} s. Check that the operator is running and serves it`,
  );
