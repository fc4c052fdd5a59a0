// What a feature tells `check`, `status` and `explain` about its objects.
import type { KeyObject } from "node:crypto";
import type { TargetKind, TargetName } from "../converge/target.ts";
import type { ObjectMeta } from "../kube/objects.ts";
import type { Manifest } from "../manifests/manifest.ts";
import type { Source } from "../manifests/source.ts";
import type { Path } from "../problem.ts";
import type { ClusterReader } from "./cluster-reader.ts";
import type { Finding, Remark } from "./finding.ts";
import type { Health } from "./health.ts";

/** One box in the tree that `explain` draws: a key, a store, an object, a Secret or a mirror. Its children come from it. */
export interface LineageNode extends Partial<Health> {
  kind: string;
  name: string;
  detail?: string | undefined;
  /** For a copy of the Secret or ConfigMap. The workloads that use it become its children. */
  copy?: TargetName;
  children: LineageNode[];
}

/** The namespace is absent for a cluster-wide kind. */
export interface KindAndName {
  kind: string;
  namespace?: string | undefined;
  name: string;
}

/** An object that Secrets come from or go to, and that can fail by itself: a store, a config, or the source of mirrors. */
export interface Dependency extends KindAndName {
  labels: ObjectMeta["labels"];
  health: Health;
  detail?: string | undefined;
}

/** One row of `status`: a Secret that an object makes, mirrors or pushes. */
export interface Flow {
  /** Its name is empty if the origin names no single Secret. */
  target: TargetName;
  origin: { kind: string; name: string; namespace?: string | undefined; relation: "made" | "mirrored" | "pushed" };
  /** The name of the object that declares it, by which `explain` finds it too. */
  declaredBy?: string;
  /** That object's kind. It differs from the origin's for the child of a cluster-wide object. */
  declaredAs?: string;
  /** The labels of the object or the source, over those of the target. */
  labels: ObjectMeta["labels"];
  /** Each `Dependency` that it names, whether or not that exists. */
  needs?(): Promise<KindAndName[]>;
  /** For a copy: `explain` draws the tree around the original. `exists` is false if the copy is yet to be made. */
  copyOf?: { original: TargetName; exists: boolean } | undefined;
  health(): Promise<Health>;
  /** The roots of the tree that leads from the keys or stores, through the origin, to `children`. */
  explain?(children: LineageNode[]): Promise<LineageNode[]>;
}

/** What a feature does with a Secret that it reads. */
export interface Uses {
  nodes: LineageNode[];
  /** A fault in the Secret's own annotations. */
  health?: Health | undefined;
  /** The namespaces that get no copy, and why. */
  absences?: { namespaces: string[]; reason: string }[];
}

export interface CheckContext {
  /** The cluster's public sealing keys, if the user gave any. */
  sealingKeys: readonly KeyObject[];
}

/** A Secret or ConfigMap that an object wants for itself alone. */
export interface Claim {
  kind?: TargetKind;
  /** For a cluster-wide object. */
  namespaces?: readonly string[] | undefined;
  name: string;
  path: Path;
}

export interface Inspector {
  /** `check` parses a file only if it has a kind that ends in Secret, or matches this. */
  mentions?: RegExp;
  /** Judges a whole file that matches `mentions`, for a format that is more than Kubernetes objects. */
  files?: { mentions: RegExp; check(source: Source): Promise<Finding[]> };
  /** Judges one object of a file, whatever its kind, with no cluster. */
  check(manifest: Manifest, context: CheckContext): Iterable<Remark> | Promise<Remark[]>;
  claims?(manifest: Manifest): Claim[];
  /** In one namespace, or in all. With `kind`, only the flows of targets of that kind are needed. */
  flows(cluster: ClusterReader, namespace?: string, kind?: TargetKind): Promise<Flow[]>;
  /** The kinds of its flows' origins, for `status --kind`. */
  originKinds?: string[];
  /** `list` gives those that a flow of this namespace could need, or all. */
  dependencies?: { kinds: string[]; list(cluster: ClusterReader, namespace?: string): Promise<Dependency[]> };
  uses?(cluster: ClusterReader, target: TargetName): Promise<Uses>;
  /** What the feature knows of a workload that uses a Secret. */
  healthOfWorkload?(workload: ObjectMeta): Health | undefined;
  /** For a name that no Secret has: the Secret that the user may have expected a copy of. */
  suggest?(cluster: ClusterReader, asked: TargetName): Promise<TargetName | undefined>;
  /** For a name that no Secret has: the tree of the feature's object of that name. */
  trace?(cluster: ClusterReader, asked: TargetName): Promise<LineageNode[]>;
}
