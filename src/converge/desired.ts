import type { KubeObject, OwnerReference, Resource } from "../kube/objects.ts";
import type { Target } from "./target.ts";

export const PAUSED = "sealwright.dev/paused";
export const RECREATE = "sealwright.dev/recreate";
/** On a Secret whose former value will stop working: the time at which restarts for it, or its mirrors, stop waiting for a window. */
export const RESTART_BY = "sealwright.dev/restart-by";

/** `auto` recreates a Secret whose type must change, if it is wholly ours and not immutable. */
export type RecreatePolicy = "auto" | "never" | "always";

export const RECREATE_POLICIES: readonly RecreatePolicy[] = ["auto", "never", "always"];

/** The object that a target comes from. */
export interface Origin {
  resource: Resource;
  object: KubeObject;
}

/** How a feature holds a target. */
export interface Claim {
  /** A `sole` writer answers for the whole target, and there is one at most. `merge` writers share it, key by key. */
  hold: "sole" | "merge";
  /** Whether the target carries a controller reference to the origin, and so is collected with it. */
  own: boolean;
  blockOwnerDeletion?: boolean;
  /** Whether a target that is absent is created. */
  create: boolean;
  /** Whether a target that someone else made may be written: the replaced tool's own opt-in. */
  adopt: boolean;
  /** Ends the refusal of a target that may not be adopted: the command that opts in. */
  optIn?: string;
  /** Whether the target may be key material, such as a sealing key that comes from Git or a store. */
  mayMakeKeys?: boolean;
  /** A sole writer normally yields to any other controller of the target. */
  besideController?: boolean;
  /** Removes keys that no writer of ours holds, in place of leaving them. */
  removeForeignKeys?: boolean;
  /** On adoption, removes the labels and annotations that the target came with, except those under `sealwright.dev/`. */
  resetMetadata?: boolean;
  /**
   * The content's labels and annotations are copied from the origin, and were not named for the target. Unless the
   * target is owned, it then gets none of the marks by which a deployer would take it for its own and prune it.
   */
  copiesMetadata?: boolean;
  /** The field manager of our writes. On a target without our record, what it holds already counts as ours. */
  fieldManager?: string;
}

/** What a feature wants in a target. */
export interface Content {
  data: ReadonlyMap<string, Buffer>;
  binaryKeys?: ReadonlySet<string>;
  /** Absent keeps the live type. */
  type?: string | undefined;
  /** Absent keeps the live setting. */
  immutable?: boolean | undefined;
  labels?: Record<string, string> | undefined;
  annotations?: Record<string, string> | undefined;
  /** Added, and never removed. */
  finalizers?: readonly string[] | undefined;
  /** Replaces the target's owners other than the origin. Absent keeps them. The record leaves them out, so they do not heal. */
  owners?: OwnerReference[] | undefined;
  /** Kept in the record for the feature's next reconcile. It is public, so any digest in it must be keyed. */
  note?: string | undefined;
  /** The keys that were just made by chance, such as a password or a salted hash. `sealwright diff` says so of them. */
  randomKeys?: ReadonlySet<string> | undefined;
  /** Names of the keys that sign the record, for a feature that brings its own Signer. */
  signedWith?: readonly string[] | undefined;
}

/** Everything that `plan` needs to know about what should be. */
export interface Desired {
  /** The writer's name in the record, such as `SealedSecret/db`. */
  writer: string;
  origin: Origin;
  claim: Claim;
  content: Content;
  /** Absent for a target that is compared with its source every time. Such a record is never the only reason to write. */
  signature?: { inputs: string; mac: string } | undefined;
  /** Annotations that follow from the target's final data, foreign keys included, such as a hash of it. */
  marks?: ((data: Target["data"]) => Record<string, string>) | undefined;
  /** Annotations that ride along with a write and never cause one, such as the time. */
  stamps?: Record<string, string> | undefined;
}

export const writerOf = ({ resource, object }: Origin): string => `${resource.kind}/${object.metadata.name}`;
