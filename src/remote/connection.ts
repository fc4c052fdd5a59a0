// What code that calls a server outside the cluster is given.
import type { DataObject } from "../kube/objects.ts";
import { Problem } from "../problem.ts";
import type { RetrySettings, SecretKeyRef, ServiceAccountRef, Trust } from "./references.ts";

/** A provider's only way into the cluster. It keeps to the namespaces and identities that the store may use. */
export interface Access {
  /** The store or generator, for messages and session tags. */
  readonly owner: { kind: string; name: string };
  /** The namespace that the work is for. Empty while a ClusterSecretStore is validated. */
  readonly namespace: string;
  /** Whether only an administrator can have written the configuration. */
  readonly trusted: boolean;
  /** Whether the store is an administrator's, and lets this namespace use any path. */
  readonly anyPath: boolean;
  /** Whether `allowed-paths` covers a resolved path. It is for reads that go beyond the key that was asked for. */
  mayRead(path: string): boolean;
  secret(ref: SecretKeyRef, defaultKey?: string): Promise<Buffer>;
  /** Every key of a Secret that has this label, by which its owner allows that. */
  labelledSecret(ref: SecretKeyRef, label: string, value: string): Promise<ReadonlyMap<string, Buffer>>;
  configMap(ref: SecretKeyRef): Promise<Buffer>;
  certificates(trust: Trust): Promise<Buffer | undefined>;
  serviceAccount(ref: ServiceAccountRef): ServiceAccount;
  /** Throws unless the store may act as the operator. */
  operatorIdentity(): { token(): Promise<string> };
}

export interface ServiceAccount {
  /** `namespace/name`. */
  readonly id: string;
  annotations(): Promise<Record<string, string>>;
  token(audiences: readonly string[], seconds: number): Promise<string>;
  /** The long-lived token in one of its Secrets, if it has such a Secret. */
  storedToken(): Promise<string | undefined>;
}

/** Something that outlives a sync, such as a login or a pool of connections. */
export interface Closable {
  close(): void;
}

export interface Environment {
  /** Returns the one object for an identity, making it when needed. The identity may hold credentials. */
  share<Shared extends Closable>(identity: readonly unknown[], make: () => Shared): Shared;
  /** Counts and times one request to a store. */
  measure<Result>(provider: string, call: string, request: () => Promise<Result>): Promise<Result>;
  /** The servers that namespaced stores may use. Empty allows all. */
  readonly allowedServers: readonly string[];
  readonly timeoutMs: number;
  /** Makes every client throw `WriteRefused` in place of a request that could change a store. */
  readonly readOnly?: boolean;
  /** The cluster that the operator runs against. */
  readonly cluster: { url: string; ca: Buffer | undefined };
  /** Whether a Secret is, or would pass for, one of the operator's keys or credentials. */
  isKeyMaterial(secret: DataObject): boolean;
  /** Throws for a Secret type that would mint a credential. */
  checkType(type: string | undefined): void;
}

/** A request that could change a store was not sent, because the environment is read-only. */
export class WriteRefused extends Error {
  override readonly name = "WriteRefused";
}

/** A server has answered that it did not do what was asked. */
export class RequestRefused extends Problem {}

export interface Connection {
  access: Access;
  environment: Environment;
  retry?: RetrySettings | undefined;
}
