import { currentBudget, hold, outsideBudget, pace, whenThereIsRoom } from "../../../budget/current.ts";
import type { Job } from "../../../converge/controller.ts";
import type { Reference } from "../../../converge/references.ts";
import type { Runtime } from "../../../converge/runtime.ts";
import type { Target } from "../../../converge/target.ts";
import { objectTopic } from "../../../converge/topics.ts";
import { hasStatus } from "../../../kube/errors.ts";
import {
  CONFIG_MAPS,
  keyOf,
  SECRETS,
  SERVICE_ACCOUNTS,
  type KubeObject,
  type ObjectMeta,
} from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import type { Access, ServiceAccount } from "../../../remote/connection.ts";
import type { ServiceAccountRef } from "../../../remote/references.ts";
import type { Options } from "../flags.ts";
import { isStore, type Named } from "../support.ts";

const MAX_KEPT = 256;
const MAX_KEPT_BYTES = 64 * 1024;

interface TokenRequest extends KubeObject {
  spec: { audiences: readonly string[]; expirationSeconds: number };
  status?: { token: string };
}

/** Is told what a store's identity depends on. */
export interface Uses {
  /** For each use whose answer could be another for another namespace. */
  own(): void;
  /** For each Secret or ConfigMap that is read. */
  version(resourceVersion: string | undefined): void;
}

/** Gives stores, generators and templates what they refer to in the cluster. */
export class Lookups {
  readonly #kept = new Map<string, { version: string; reading: Promise<Target | undefined> }>();
  readonly #readBy = new WeakMap<object, Map<string, Target>>();
  readonly #caches;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
  ) {
    this.#caches = { Secret: runtime.metadata(SECRETS), ConfigMap: runtime.metadata(CONFIG_MAPS) };
  }

  /** What the watch has seen, if it sees the object at all. The job is woken when that changes. */
  metadataOf(job: Job, reference: Reference): ObjectMeta | undefined {
    job.dependsOn(objectTopic(reference.kind, reference));
    return this.#caches[reference.kind].get(reference)?.metadata;
  }

  /** Reads each object once in a reconcile, however many entries refer to it. */
  async read(job: Job, from: string | undefined, reference: Reference & { namespace: string }): Promise<Target> {
    const key = [from, reference.kind, reference.namespace, reference.name].join("/");
    const reconcile = currentBudget() ?? {};
    const seen = this.#readBy.get(reconcile) ?? new Map<string, Target>();
    this.#readBy.set(reconcile, seen);
    const found = seen.get(key) ?? (await whenThereIsRoom(() => this.#readShared(job, from, reference, key)));
    seen.set(key, found);
    await pace();
    return found;
  }

  /** A small object is kept until it changes, since thousands of objects may share one credential. */
  async #readShared(job: Job, from: string | undefined, reference: Reference & { namespace: string }, key: string) {
    const version = this.metadataOf(job, reference)?.resourceVersion;
    const kept = this.#kept.get(key);
    const reading =
      kept && kept.version === version
        ? kept.reading
        : outsideBudget(() => this.runtime.references.read(job, from, reference));
    if (this.#kept.size >= MAX_KEPT) this.#kept.clear();
    if (version) this.#kept.set(key, { version, reading });
    let size = Infinity;
    try {
      const found = await reading;
      if (!found)
        throw new Problem(
          "MissingReference",
          `${reference.kind} "${reference.namespace}/${reference.name}" does not exist. Create it.`,
        );
      size = [...found.data.values()].reduce((total, value) => total + value.length, 0);
      if (size > MAX_KEPT_BYTES) hold(size);
      return found;
    } finally {
      if (size > MAX_KEPT_BYTES) this.#kept.delete(key);
    }
  }

  async value(
    job: Job,
    from: string | undefined,
    reference: Reference & { namespace: string },
    key: string,
  ): Promise<Buffer> {
    const value = (await this.read(job, from, reference)).data.get(key);
    if (value) return value;
    throw new Problem(
      "MissingReference",
      `${reference.kind} "${reference.namespace}/${reference.name}" has no key "${key}". Add it.`,
    );
  }

  /**
   * @param namespace whom the work is for. Empty while a ClusterSecretStore is validated.
   * @param mayRead absent if the store has no `allowed-paths`.
   */
  accessFor(job: Job, owner: Named, namespace: string, mayRead?: Access["mayRead"], uses?: Uses): Access {
    const trusted = owner.kind === "ClusterSecretStore";
    const mayBeOperator = trusted || this.options.operatorIdentityNamespaces.includes(namespace);
    const place = (kind: string, ref: { name?: string | undefined; namespace?: string | undefined }) => {
      if (!ref.name) throw new Problem("InvalidSpec", `a reference to a ${kind} has no name. Add one.`);
      // A generator reads only from its consumer's namespace, whichever one a reference names.
      const wanted = (isStore(owner.kind) && ref.namespace) || namespace;
      if (!ref.namespace) uses?.own();
      if (!wanted) throw new Problem("NeedsConsumer", `${kind} "${ref.name}" is read from each consumer's namespace.`);
      const found = { name: ref.name, namespace: wanted };
      if (trusted || wanted === namespace) {
        if (kind === "Secret" || kind === "ConfigMap")
          uses?.version(this.metadataOf(job, { kind, ...found })?.resourceVersion);
        return found;
      }
      throw new Problem(
        "InvalidReference",
        `${kind} "${wanted}/${ref.name}" is outside namespace "${namespace}". Remove the reference's namespace.`,
      );
    };
    const from = trusted ? undefined : namespace;
    const requireOperator = () => {
      if (mayBeOperator) return;
      const rule = "the operator's own identity serves only ClusterSecretStores and --operator-identity-namespaces";
      throw new Problem("OperatorIdentity", `${rule}. Give the ${owner.kind} credentials of its own.`);
    };
    return {
      owner,
      get namespace() {
        uses?.own();
        return namespace;
      },
      trusted,
      anyPath: trusted && !mayRead,
      mayRead(path) {
        if (mayRead) uses?.own();
        return mayRead?.(path) ?? true;
      },
      configMap: async (ref) => this.value(job, from, { kind: "ConfigMap", ...place("ConfigMap", ref) }, ref.key ?? ""),
      secret: async (ref, defaultKey = "") =>
        this.value(job, from, { kind: "Secret", ...place("Secret", ref) }, ref.key || defaultKey),
      labelledSecret: async (ref, label, value) => {
        const name = place("Secret", ref);
        const { data, metadata } = await this.read(job, from, { kind: "Secret", ...name });
        if (metadata.labels?.[label] === value) return data;
        throw new Problem("InvalidReference", `Secret "${keyOf(name)}" lacks the label ${label}: ${value}. Add it.`);
      },
      certificates: async ({ caBundle, caProvider: ref }) => {
        if (caBundle) return certificatesIn(Buffer.from(caBundle, "base64"));
        return (
          ref &&
          certificatesIn(await this.value(job, from, { kind: ref.type, ...place(ref.type, ref) }, ref.key || "ca.crt"))
        );
      },
      serviceAccount: (ref: ServiceAccountRef) => {
        const account = place("ServiceAccount", ref);
        if (this.runtime.guard.isOperatorAccount(account)) requireOperator();
        return { ...this.#serviceAccount(account), storedToken: () => this.#storedToken(job, from, account) };
      },
      operatorIdentity: () => {
        requireOperator();
        return { token: () => this.#ownToken() };
      },
    };
  }

  #serviceAccount(account: { namespace: string; name: string }): Omit<ServiceAccount, "storedToken"> {
    const { client } = this.runtime;
    const id = `${account.namespace}/${account.name}`;
    const missing = () => new Problem("MissingReference", `ServiceAccount "${id}" does not exist. Create it.`);
    return {
      id,
      async annotations() {
        const found = await client.get(SERVICE_ACCOUNTS, account);
        if (!found) throw missing();
        return found.metadata.annotations ?? {};
      },
      async token(audiences, expirationSeconds) {
        const request: TokenRequest = { metadata: account, spec: { audiences, expirationSeconds } };
        const reply = await client
          .create(SERVICE_ACCOUNTS, request, { subresource: "token" })
          .catch((error: unknown) => {
            if (hasStatus(error, 403) && error.reason === "NamespaceTerminating")
              throw new Problem(
                "MissingReference",
                `ServiceAccount "${id}" gets no token, since its namespace is being deleted.`,
              );
            throw hasStatus(error, 404) ? missing() : error;
          });
        return reply.status?.token ?? "";
      },
    };
  }

  /** An install that may not ask for tokens may not read ServiceAccounts either, so the Secrets' annotations count too. */
  async #storedToken(job: Job, from: string | undefined, account: { namespace: string; name: string }) {
    const { namespace } = account;
    const listed = await this.runtime.client
      .get<KubeObject & { secrets?: { name: string }[] }>(SERVICE_ACCOUNTS, account)
      .catch((error: unknown) => (hasStatus(error, 403) ? undefined : Promise.reject(error as Error)));
    const annotated = Array.from(this.#caches.Secret.values(namespace), ({ metadata }) => metadata).filter(
      ({ annotations }) => annotations?.["kubernetes.io/service-account.name"] === account.name,
    );
    for (const { name } of [...(listed?.secrets ?? []), ...annotated]) {
      const token = (await this.runtime.references.read(job, from, { kind: "Secret", namespace, name }))?.data.get(
        "token",
      );
      if (token) return token.toString().trim();
    }
    return undefined;
  }

  async #ownToken(): Promise<string> {
    const { token } = await this.runtime.client.transport.identity();
    // Run from a terminal, this process has its user's token, which is not for a store to see.
    if (this.runtime.preview && !this.runtime.guard.hasAccount)
      throw new Problem("OperatorIdentity", "the store logs in as the operator. Run diff as the chart's Job.");
    if (!token)
      throw new Problem("OperatorIdentity", "the operator runs without a token of its own. Set serviceAccountRef.");
    return token;
  }
}

/** PEM, or PEM that was put in base64 once too often. Node would take anything else as an empty list. */
function certificatesIn(bytes: Buffer): Buffer {
  const pem = [bytes, Buffer.from(bytes.toString(), "base64")].find((form) =>
    form.includes("-----BEGIN CERTIFICATE-----"),
  );
  if (!pem) throw new Problem("InvalidSpec", "caBundle or caProvider holds no PEM certificate.");
  return pem;
}
