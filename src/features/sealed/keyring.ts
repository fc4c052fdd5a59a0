import { createHash } from "node:crypto";
import type { Log } from "../../kube/log.ts";
import { keyOf, type DataObject } from "../../kube/objects.ts";
import type { Options } from "./flags.ts";
import { readKeySecret, type CertifiedKey, type SealingKey } from "./key-secret.ts";
import type { PrivateKey } from "./private-key.ts";

/** A key that another replica has just made may seem to be from the future by this much. */
const CLOCK_SKEW_MS = 60_000;

const hasBegun = ({ notBefore }: CertifiedKey) => notBefore <= Date.now() + CLOCK_SKEW_MS;

/** A record names a key by this much of its fingerprint. The HMAC does the proving. */
export const shortName = (fingerprint: string): string => fingerprint.slice("SHA256:".length, "SHA256:".length + 12);

/** The keys in use: all decrypt, and the newest seals. */
export class Keyring {
  /** Newest first. */
  keys: readonly SealingKey[] = [];
  /** The keys that are in use, and have yet to be unwrapped. */
  locked: readonly CertifiedKey[] = [];
  /** The fingerprint of the certificate that users have been given. */
  published: string | undefined;
  /** Changes when a key comes or goes. */
  version = "";
  #read = new Map<string, SealingKey | string>();

  constructor(
    private readonly options: Pick<Options, "keyOrderPriority">,
    private readonly log: Log,
    private readonly onDecrypt?: () => void,
    /** Whether a key is safe enough to begin sealing with. */
    private readonly mayBegin: (key: SealingKey) => boolean = () => true,
  ) {}

  /** Takes the Secrets of the keys in use, in the clear. */
  load(secrets: Iterable<DataObject>, locked: readonly CertifiedKey[]): void {
    this.locked = locked;
    const read = new Map<string, SealingKey | string>();
    for (const secret of secrets) {
      const id = `${keyOf(secret.metadata)}@${secret.metadata.resourceVersion ?? ""} ${secret.data?.["tls.key"] ?? ""}`;
      read.set(id, this.#read.get(id) ?? this.#readNew(secret));
    }
    const keys = [...read.values()].filter((key) => typeof key !== "string");
    for (const { secret } of this.keys)
      if (!keys.some((key) => key.secret.name === secret.name))
        this.log.info({ secret: keyOf(secret) }, "sealing key is no longer in use");
    // Times are in whole seconds, so two keys can tie.
    const written = (key: SealingKey) => Number(key.secret.resourceVersion);
    this.keys = keys.sort((a, b) => this.timeOf(b) - this.timeOf(a) || written(b) - written(a));
    this.version = this.privateKeys
      .map((key) => key.fingerprint)
      .sort()
      .join();
    this.#read = read;
  }

  get privateKeys(): PrivateKey[] {
    return this.keys.map((key) => key.privateKey);
  }

  /** The time by which a key is ordered and ages. */
  timeOf({ notBefore, secret }: CertifiedKey): number {
    return this.options.keyOrderPriority === "CertNotBefore" ? notBefore : Date.parse(secret.creationTimestamp ?? "");
  }

  /** The key that seals, or will once it is backed up. */
  newestKey(): SealingKey | undefined {
    return this.keys.find(hasBegun);
  }

  /** While a newer key is locked or not backed up, the published key goes on sealing. An older one never takes over from a locked one. */
  sealingKey(): SealingKey | undefined {
    const isOutranked = (key: SealingKey) =>
      this.locked.some((other) => hasBegun(other) && this.timeOf(other) >= this.timeOf(key));
    return this.keys.find(
      (key) => hasBegun(key) && (key.fingerprint === this.published || (this.mayBegin(key) && !isOutranked(key))),
    );
  }

  byShortName(name: string): PrivateKey | undefined {
    return this.keys.find((key) => shortName(key.privateKey.fingerprint) === name)?.privateKey;
  }

  /** The key of a record's HMAC. There is none once a key that opened the Secret has been retired. */
  readonly signer = (names: readonly string[]): Buffer | undefined => {
    // Anyone could work out the hash of no keys.
    if (names.length === 0) return undefined;
    const hash = createHash("sha256");
    for (const name of names.toSorted()) {
      const key = this.byShortName(name);
      if (!key) return undefined;
      hash.update(key.recordKey);
    }
    return hash.digest();
  };

  #readNew(secret: DataObject): SealingKey | string {
    const key = readKeySecret(secret, this.onDecrypt);
    const fields = { secret: keyOf(secret.metadata) };
    if (typeof key === "string") this.log.warn(fields, `sealing key skipped: ${key}`);
    else if (!hasBegun(key))
      this.log.warn(fields, "sealing key loaded, but its certificate is dated in the future, so it does not seal yet");
    else this.log.info({ ...fields, fingerprint: key.privateKey.fingerprint }, "sealing key loaded");
    return key;
  }
}
