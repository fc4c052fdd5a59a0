import type { KubeObject } from "../../../kube/objects.ts";

export const CREATE = "sealwright.dev/create";
export const CREATE_LENGTH = "sealwright.dev/create-length";
export const CREATE_ALPHABET = "sealwright.dev/create-alphabet";
export const CREATE_KEYS = "sealwright.dev/create-keys";
export const CREATE_PATHS = "sealwright.dev/create-paths";
export const ON_LOSS = "sealwright.dev/on-loss";
export const RENEW = "sealwright.dev/renew";
export const REVOKE = "sealwright.dev/revoke";
export const REVOKE_GRACE = "sealwright.dev/revoke-grace";
/** Each new value of it asks for one rotation. */
export const ROTATE = "sealwright.dev/rotate";
export const OPTIONAL_KEYS = "sealwright.dev/optional-keys";
export const ACCEPT_CORRECTIONS = "sealwright.dev/accept-corrections";
export const OVERWRITE = "sealwright.dev/overwrite";
export const ALLOWED_PATHS = "sealwright.dev/allowed-paths";

/** External Secrets Operator's manual has both spellings. */
export const FORCE_SYNC = ["external-secrets.io/force-sync", "force-sync"];

export const ANNOTATIONS = [
  ...[CREATE, CREATE_LENGTH, CREATE_ALPHABET, CREATE_KEYS, CREATE_PATHS, ON_LOSS, RENEW, REVOKE, REVOKE_GRACE, ROTATE],
  ...[OPTIONAL_KEYS, ACCEPT_CORRECTIONS, OVERWRITE, ALLOWED_PATHS],
  ...["external-secrets.io/force-sync", "sealwright.dev/pushed-from", "sealwright.dev/leases-of"],
];

export const annotation = ({ metadata }: KubeObject, name: string): string | undefined => metadata.annotations?.[name];

/** Items are parted by commas or white space. */
export const listIn = (object: KubeObject, name: string): string[] | undefined =>
  annotation(object, name)
    ?.split(/[\s,]+/)
    .filter(Boolean);

export const createAnnotation = (object: KubeObject): string | undefined =>
  annotation(object, CREATE) ?? annotation(object, "create");

export const rotateOf = (object: KubeObject): string | undefined => annotation(object, ROTATE)?.trim() || undefined;

/** Changes each time that a user asks for a refresh. */
export const forceSyncOf = (object: KubeObject): string =>
  FORCE_SYNC.flatMap((name) => annotation(object, name) ?? []).join(" ");
