import { expect } from "vitest";
import { chosenFeatures } from "../../src/operator/features.ts";
import { eventually, type Cluster } from "../support/index.ts";

/** What a user asks for, in terms that every feature has. */
export interface Wish {
  values: Record<string, string>;
  type?: string;
  /** For the object that the Secret comes from. */
  annotations?: Record<string, string>;
}

/** Works one feature as a user would. The Secret is always `name` in `namespace`, which exists already. */
export interface Driver {
  /** Makes or changes whatever gives this Secret. The operator must come to know of a change without a timer. */
  declare(namespace: string, name: string, wish: Wish): Promise<unknown>;
  /** Changes what was declared so that it fails. The failing input should be as close to `marker` as it can be. */
  spoil(namespace: string, name: string, marker: string): Promise<unknown>;
}

/** A feature, as the promise and fault suites see it. Each file in subjects/ exports one as `subject`. */
export interface Subject {
  name: string;
  /** The kind of the object, named like the Secret, that owns it and has the status. Absent if there is none. */
  kind?: string;
  /** The annotation by which a stranger's Secret is handed over. `always` if the replaced tool needs none. */
  optIn?: Record<string, string> | "always";
  /** For a feature that runs only when it is named: its name, and what it needs in the operator's environment. */
  optInFeature?: { name: string; env?: object };
  /** What the feature reports after `spoil`. */
  spoilt: RegExp;
  /** Keys that others add to the Secret are removed. */
  removesForeignKeys?: boolean;
  /** When a type change is refused, the data is still written. */
  copiesDataDespiteType?: boolean;
  /** The operator runs all features in kube-system. `vaultUrl` is the address by which it should reach Vault. */
  prepare(cluster: Cluster, operator: { url: string }, vaultUrl: string): Promise<Driver>;
}

export const subjects: Subject[] = Object.values(
  import.meta.glob("./subjects/*.ts", { eager: true, import: "subject" }),
);

const optedIn = subjects.flatMap(({ optInFeature }) => optInFeature ?? []);
/** The features that the subjects need, for `startCluster`. */
export const features = [...chosenFeatures([]), ...optedIn].map(({ name }) => name);
/** Options for `startOperator`, with which it serves every subject. */
export const servingAll = ({ args = [], ...options } = {}) => ({
  ...options,
  args: [`--features=${features.join()}`, ...args],
  env: Object.assign({}, ...optedIn.map(({ env }) => env)),
});

const readyOf = (object) => object?.status?.conditions?.find(({ type }) => type === "Ready");

/**
 * Waits until the feature reports this failure: in Ready where the CRD has that condition, and else in an Event.
 * Our own CRDs always have it.
 */
export const reportsFailure = (cluster, subject: Subject, namespace, name, message: RegExp) =>
  eventually(async () => {
    const object = subject.kind && (await cluster.get(subject.kind, namespace, name));
    if (subject.kind && (cluster.crds === "ours" || readyOf(object))) {
      expect(readyOf(object)).toMatchObject({ status: "False", message: expect.stringMatching(message) });
      if (cluster.crds === "ours") expect(object.status.observedGeneration).toBe(object.metadata.generation);
      return;
    }
    const events = await cluster.list("v1/Event", "", { fieldSelector: `involvedObject.name=${name}` });
    const ours = events.filter(
      ({ metadata, type, reason }) =>
        metadata.namespace.startsWith(namespace) && type === (reason === "Paused" ? "Normal" : "Warning"),
    );
    expect(ours.map((event) => event.message)).toContainEqual(expect.stringMatching(message));
  });

/** Waits until the object's status says that this generation has succeeded. The replaced tools' CRDs keep less of it. */
export const reportsSuccess = (cluster, subject: Subject, namespace, name) =>
  eventually(async () => {
    if (!subject.kind) return undefined;
    const object = await cluster.get(subject.kind, namespace, name);
    const wanted = { generation: object.metadata.generation, ready: "True" };
    const pruned = cluster.crds === "ours" ? {} : wanted;
    expect(object.status).toBeDefined();
    expect({
      generation: object.status.observedGeneration ?? pruned.generation,
      ready: readyOf(object)?.status ?? pruned.ready,
    }).toEqual(wanted);
    return object;
  });
