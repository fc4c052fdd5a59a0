// What a secret store must do, and what it is given. Policies, ownership and retries are built on this, once.
import type * as z from "zod";
import { Problem } from "../../../problem.ts";
import type { Connection } from "../../../remote/connection.ts";
import type { Find } from "../api/external-secret.ts";
import type { Values } from "../values/keys.ts";

/** Every method throws a Problem for a failure. Absence is a result, and must be certain. */
export interface Provider {
  /** Where a key leads, with prefixes applied. Path limits are checked on it, and messages show it. */
  locate(key: string): string;
  /** Where a pattern of `allowed-paths` or `create-paths` leads, if that can differ from `locate`. */
  locatePattern?(pattern: string): string;
  /** Proves that the store can be reached with its credentials. False when there is no way to tell. */
  validate(): Promise<boolean>;
  /** Returns nothing only when the store says that there is no such secret. */
  read(key: string, options: ReadOptions): Promise<RemoteSecret | undefined>;
  /** Whether the property is part of the request, so that entries with different ones cannot share a read. */
  readonly readsByProperty?: boolean;
  /** Whether one request gets every key, so that the keys of one sync must come from one read. */
  readonly readsAllKeys?: boolean;
  /** Set if a read may make a new value, or costs nothing. Otherwise one read may serve several objects. */
  readonly sharesNoReads?: boolean;
  /** The whole value of each secret under `path`, with `tags`, that `wanted` accepts; by name. Nothing when the path itself is absent. */
  find?(query: Find, wanted: (name: string, path: string) => Promise<boolean>): Promise<Values | undefined>;
  /** Whether found names go through `conversionStrategy` before a rewrite sees them. */
  readonly convertsFoundNames?: boolean;
  readonly remarks?: Remarks;
  /**
   * Reads a secret in order to push to it. Without it, the store is read-only.
   * @param options the entry's `metadata.spec`.
   * @param lastOptions the same at the last push, which shows what has been taken out since.
   */
  open?(key: string, options: unknown, lastOptions?: unknown): Promise<RemoteSnapshot>;
  /** Whether an entry's `metadata` may be the options themselves, with no PushSecretMetadata around them. */
  readonly takesBareOptions?: boolean;
  /** Whether a push always writes the whole secret, whichever `property` it names. */
  readonly ignoresProperty?: boolean;
  /**
   * Whether the store has nowhere to mark a pushed secret. Every secret's `holder` is then "stranger", and a PushSecret
   * changes only the values that its status lists.
   */
  readonly keepsNoMarks?: boolean;
  /** Finds what release 0.1.0 pushed from this namespace, for the first of these properties that now leads elsewhere. */
  formerPush?(
    key: string,
    properties: readonly (string | undefined)[],
    namespace: string,
  ): Promise<FormerPush | undefined>;
  /**
   * Whether `deletionPolicy` may act on this absence. Otherwise the sync fails and the Secret stays. Each provider
   * answers true exactly where External Secrets Operator's returns `NoSecretErr`.
   */
  countsAsDeleted?: ((absence: Absence) => boolean) | undefined;
  /** Whether `updatePolicy: IfNotExists` leaves an existing secret alone even when it lacks the pushed property. */
  readonly existsAsWhole?: boolean;
  /** How to create missing values without a race, or why this store cannot. */
  readonly creation: Creation | { refused: string };
}

/** What a provider noticed while it read. Each item is a sentence. */
export class Remarks {
  /** Where release 0.1.0 would have read something else, with the way to go on reading that. */
  readonly corrections = new Set<string>();
  /** What a `find` matched and had to leave out. */
  readonly omissions = new Set<string>();
}

export interface FormerPush {
  /** What has changed, and how to keep the former place if that is possible. */
  correction: string;
  secret: RemoteSecret | undefined;
}

export interface ReadOptions {
  version?: string | undefined;
  metadata?: boolean;
  /** Given only to a provider that `readsByProperty`. */
  property?: string | undefined;
}

/** What an entry of an ExternalSecret asked for, and did not get. */
export interface Absence extends ReadOptions {
  entry: "data" | "extract" | "find";
  key: string;
  /** Whether the secret exists, and only the property is absent. */
  onlyProperty: boolean;
}

/** It may be handed to other objects and namespaces, so its methods must not use the provider or its `access`. */
export interface RemoteSecret {
  whole(): Buffer;
  /** Returns nothing when the property is absent. */
  property(name: string): Buffer | undefined;
  /** The fields of the secret, or of one of its properties, for `extract`. Nothing when the property is absent. */
  fields(property?: string): Values | undefined;
}

/** Who pushed a secret. One that External Secrets Operator pushed names no namespace. */
export interface Mark {
  namespace?: string | undefined;
}

export interface Push {
  /** One key's value, or all the keys of a Secret. */
  value: Buffer | Values;
  /** The name of that one key. */
  secretKey?: string | undefined;
  property: string | undefined;
  source: {
    type?: string | undefined;
    keys: string[];
    /** In a preview: the keys that a salted or random template made. */
    randomKeys?: string[] | undefined;
    labels: Record<string, string>;
    annotations: Record<string, string>;
    /** The marks by which a deployer tracks the source. They are left out of `labels` and `annotations`. */
    tracking?: Record<"labels" | "annotations", Record<string, string>>;
  };
}

/** A write that was prepared from a secret's state. It resolves to false when that state has changed since. */
export type Write = () => Promise<boolean>;

/** One remote secret at one moment. */
export interface RemoteSnapshot {
  /** Nothing is there, someone else's secret is, or a pushed one is. */
  readonly holder: "nobody" | "stranger" | Mark;
  /** Set if the store would not say whether the secret exists. It then counts as absent. */
  readonly isUnknown?: boolean;
  has(property: string | undefined): boolean;
  /** The secret as it was when the snapshot was opened, without its mark. */
  read(): RemoteSecret | undefined;
  /** The write that makes the secret hold these, keeping the rest of it. Nothing when it already does. */
  put(pushes: readonly Push[], mark: Mark): Write | undefined;
  /**
   * Removes a property, and the secret when no property is named or left.
   * @param wasWholeSecret whether the entry pushed all the keys of a Secret, and not one key's value.
   */
  remove(property: string | undefined, wasWholeSecret?: boolean): Promise<boolean>;
  /** Equal for one secret, whichever store leads to it. */
  identity(): Promise<string>;
}

/** Tells a value that was deleted from a store that was emptied, or replaced by another. */
export interface StoreIdentity {
  server: string;
  /** Changes when the storage at that place is made anew. */
  mount: string;
}

export interface Creation {
  /** Whether a secret can be one bare value, so that an entry needs no property. */
  readonly wholeValues: boolean;
  /** Whether `add` also replaces a value that is there, by check-and-set. */
  readonly replaces?: boolean;
  /** Never from a cache that outlives the provider. */
  origin(key: string): Promise<StoreIdentity>;
  /**
   * Adds properties, or with "" the whole value, to the secret as `read` last saw it. Resolves to false when it has
   * changed since.
   */
  add(key: string, values: ReadonlyMap<string, string>): Promise<boolean>;
}

export interface ProviderDefinition<Config = unknown> {
  /** With `z.lazy`, it takes no memory until a store uses it. */
  readonly schema: z.ZodType<Config>;
  /** What the configuration asks for that we lack. */
  unsupported?(config: Config): string | undefined;
  usesOperatorIdentity?(config: Config): boolean;
  /** Says that the provider has no `open`, for a store that cannot connect until a namespace uses it. */
  readonly readOnly?: boolean;
  /** For a service with a daily quota: the longest pause between the retries of an object that keeps failing. */
  readonly longestRetryMs?: number;
  /** The `provider` label that External Secrets Operator's metric has for a call. By default, the provider's name. */
  metricLabel?(call: string): string | undefined;
  /** Why missing values cannot be created, where the configuration alone shows it. */
  cannotCreate?(config: Config): string | undefined;
  /** Called once a sync. What should last longer goes through `environment.share`. */
  connect(config: Config, connection: Connection): Promise<Provider>;
}

/** For `catch`, where a refusal has another way round it. */
export function unlessDenied(error: unknown): undefined {
  if (!(error instanceof Problem) || error.reason !== "Denied") throw error;
}
