import type { ObjectMeta } from "../kube/objects.ts";

/** On the operator's own Secrets. An administrator may put it on any other, to the same effect. */
export const KEY_MATERIAL = "sealwright.dev/key-material";
export const JOURNAL_PREFIX = "sealwright-journal-";
export const JOURNAL_LABEL = "sealwright.dev/journal";
export const LEASES_PREFIX = "sealwright-leases-";
export const RECORD_KEY_NAME = "sealwright-record-key";
/** In the operator's namespace. Whoever could write it would be sent what users seal. */
export const CERTIFICATE_CONFIG_MAP = "sealwright-certificate";
/** In the operator's namespace. Whoever could write it could remove keys from the backup, or plant one. */
export const BACKUP_CONFIG_MAP = "sealwright-key-backup";
export const SEALING_KEY_LABEL = "sealedsecrets.bitnami.com/sealed-secrets-key";
export const MIRROR_OF = "reflector.v1.k8s.emberstack.com/reflects";

/** Whoever controls a mirror's source controls its data, so a mirror is never used as a key. */
export const isMirror = ({ annotations = {} }: ObjectMeta): boolean => MIRROR_OF in annotations;

/** What a mirror says that it is a copy of. Nothing for another object, or for a malformed annotation. */
export function originalOf(mirror: ObjectMeta | undefined): { namespace: string; name: string } | undefined {
  const [namespace, name, ...extra] = (mirror?.annotations?.[MIRROR_OF] ?? "").split("/").map((part) => part.trim());
  return namespace && name && extra.length === 0 ? { namespace, name } : undefined;
}

/** Recognises a Secret that holds a feature's keys, by its metadata. */
export type KeyRule = (secret: ObjectMeta) => boolean;

export interface GuardOptions {
  /** The operator's namespace. */
  namespace: string;
  serviceAccount?: string | undefined;
  /** `namespace/name`, or a name in the operator's namespace. */
  protectedSecrets?: readonly string[];
  allowTokenSecrets?: boolean;
  rules?: readonly KeyRule[];
}

const TOKEN_TYPES = ["kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token"];

/** Knows which Secrets are off limits. It judges by metadata alone, so it also judges a Secret that is yet to be made. */
export class Guard {
  readonly #rules: KeyRule[];

  constructor(private readonly options: GuardOptions) {
    this.#rules = [...(options.rules ?? [])];
  }

  /** For keys that a feature only learns of while it runs. */
  protect(rule: KeyRule): void {
    this.#rules.push(rule);
  }

  /** Never read through a reference, mirrored or pushed, and written only by whoever made it. */
  isKeyMaterial(secret: ObjectMeta): boolean {
    const { labels = {}, annotations = {} } = secret;
    if (KEY_MATERIAL in labels || SEALING_KEY_LABEL in labels || "keyStoreCheckSum" in annotations) return true;
    return this.isReserved(secret) || this.#isCredential(secret) || this.#rules.some((rule) => rule(secret));
  }

  /** The operator acts on what these hold, so no feature may ever make one. */
  isReserved({ namespace, name, labels = {} }: ObjectMeta): boolean {
    if (JOURNAL_LABEL in labels) return true;
    const hasPrefix = [JOURNAL_PREFIX, LEASES_PREFIX].some((prefix) => name.startsWith(prefix));
    return namespace === this.options.namespace && (name === RECORD_KEY_NAME || hasPrefix);
  }

  isKeyBackup({ namespace, name }: ObjectMeta): boolean {
    return namespace === this.options.namespace && name === BACKUP_CONFIG_MAP;
  }

  isCertificate({ namespace, name }: ObjectMeta): boolean {
    return namespace === this.options.namespace && name === CERTIFICATE_CONFIG_MAP;
  }

  /** Whether this process runs as a ServiceAccount. */
  get hasAccount(): boolean {
    return this.options.serviceAccount !== undefined;
  }

  /** A token for this ServiceAccount would be the operator's own identity. */
  isOperatorAccount({ namespace, name }: ObjectMeta): boolean {
    return namespace === this.options.namespace && name === this.options.serviceAccount;
  }

  /** Kubernetes turns a Secret of such a type into a working credential. */
  forbidsType(type: string | undefined): boolean {
    return !this.options.allowTokenSecrets && TOKEN_TYPES.includes(type ?? "");
  }

  #isCredential({ namespace = "", name, annotations = {} }: ObjectMeta): boolean {
    const { namespace: home, serviceAccount, protectedSecrets = [] } = this.options;
    if (protectedSecrets.includes(`${namespace}/${name}`)) return true;
    const account = annotations["kubernetes.io/service-account.name"];
    return (
      namespace === home && (protectedSecrets.includes(name) || (account !== undefined && account === serviceAccount))
    );
  }
}
