// Ownership and check-and-set for every provider.
import { Problem } from "../../../problem.ts";
import { WriteRefused } from "../../../remote/connection.ts";
import { OVERWRITE } from "../api/annotations.ts";
import type { Provider, Push, RemoteSnapshot, Write } from "../providers/provider.ts";

/** Each lost race means that another writer has won one. */
const MAX_RACES = 20;

export interface Destination {
  provider: Provider;
  key: string;
  options: unknown;
  /** The options that the entry had at its last push. */
  lastOptions?: unknown;
  /** Whether the entry names no `secretKey`. */
  isWholeSecret?: boolean;
  /** The PushSecret's namespace. */
  namespace: string;
  /** Throws unless the namespace may be the first to put a secret there. */
  checkFirstPush?: () => void;
  /** Called before each attempt to write. Throws to prevent it. */
  checkWrite?: (snapshot: RemoteSnapshot) => Promise<void>;
  /** For a store that keeps no marks: whether the PushSecret pushed this property, or has been handed it. */
  owns?: (property: string | undefined) => boolean;
  /** For such a store: makes the write, and keeps the proof that these pushes are ours. */
  recording?: (pushes: readonly Push[], write: Write) => Promise<boolean>;
}

/** Why this PushSecret may not change the secret, or with no marks this property of it. */
export function foreignness(to: Destination, snapshot: RemoteSnapshot, property?: string): string | undefined {
  const { holder } = snapshot;
  const { provider, namespace } = to;
  if (holder === "nobody") return undefined;
  if (provider.keepsNoMarks) {
    if (!snapshot.has(provider.ignoresProperty ? undefined : property) || to.owns?.(property)) return undefined;
    const cure = `To hand it over, give the PushSecret the annotation ${OVERWRITE}: "true"`;
    return `it holds a value that this PushSecret did not push, so it is left alone. ${cure}`;
  }
  if (holder === "stranger")
    return "it exists and was not pushed, so it is left alone. To hand it over, mark it managed-by=external-secrets";
  if (!holder.namespace || holder.namespace === namespace) return undefined;
  return "it was pushed from another namespace. To share it, remove its mark sealwright.dev/pushed-from, or sealwright-pushed-from";
}

export async function snapshotOf(destination: Pick<Destination, "provider" | "key" | "options" | "lastOptions">) {
  const { provider, key, options, lastOptions } = destination;
  if (provider.open) return provider.open(key, options, lastOptions);
  throw new Problem("Unsupported", "the store is read-only. Push to another store.");
}

/** In a preview the client refuses the write, and the push goes on as if it had been made. */
const unlessRefused = (write: Write): Promise<boolean> =>
  write().catch((error: unknown) => error instanceof WriteRefused || Promise.reject(error as Error));

async function untilWon<Result>(
  destination: Destination,
  attempt: (snapshot: RemoteSnapshot) => Promise<Result | undefined>,
): Promise<Result> {
  for (let race = 0; race < MAX_RACES; race++) {
    const result = await attempt(await snapshotOf(destination));
    if (result !== undefined) return result;
  }
  throw new Problem("Contested", "other writers keep changing the secret. This is tried again.");
}

/**
 * Makes one remote secret hold the pushes, in one write at most.
 * Resolves with "foreign" for a secret that is someone else's and needed no write.
 */
export function pushTo(
  destination: Destination,
  pushes: readonly Push[],
  replace: boolean,
): Promise<"written" | "unchanged" | "foreign"> {
  return untilWon(destination, async (snapshot) => {
    const { namespace, provider } = destination;
    if (snapshot.isUnknown && !replace)
      throw new Problem("Unsupported", "the store does not say what exists, so IfNotExists cannot work. Use Replace.");
    const absent = () => pushes.filter(({ property }) => !snapshot.has(provider.existsAsWhole ? undefined : property));
    // The first entry makes the secret, so a later one for the whole secret finds that it exists.
    const isNew = ({ property }: Push, index: number) => index === 0 || (property && !provider.ignoresProperty);
    const wanted = replace ? pushes : absent().filter(isNew);
    const judged = provider.keepsNoMarks ? wanted : pushes;
    const foreign = judged.map(({ property }) => foreignness(destination, snapshot, property)).find(Boolean);
    // Comparing first would let a tenant test guesses against someone else's secret.
    const isStrangers = foreign !== undefined && snapshot.holder === "stranger";
    const write = wanted.length > 0 && (isStrangers || snapshot.put(wanted, { namespace }));
    if (!write) return foreign ? "foreign" : "unchanged";
    if (foreign || write === true) throw new Problem("NotOwned", `${foreign ?? ""}.`);
    if (provider.keepsNoMarks ? !snapshot.has(undefined) : snapshot.holder === "nobody") destination.checkFirstPush?.();
    await destination.checkWrite?.(snapshot);
    const { recording } = destination;
    const isWritten = await unlessRefused(provider.keepsNoMarks && recording ? () => recording(wanted, write) : write);
    return isWritten ? "written" : undefined;
  });
}

/** Resolves with whether there was something of ours to remove. Nothing is removed if `spare` returns true. */
export function removeFrom(
  destination: Destination,
  property: string | undefined,
  spare: (snapshot: RemoteSnapshot) => Promise<boolean>,
): Promise<boolean> {
  return untilWon(destination, async (snapshot) => {
    if (snapshot.holder === "nobody" || foreignness(destination, snapshot, property)) return false;
    const isPart = property && !destination.provider.ignoresProperty;
    if ((isPart && !snapshot.has(property)) || (await spare(snapshot))) return false;
    return (await unlessRefused(() => snapshot.remove(property, destination.isWholeSecret))) || undefined;
  });
}
