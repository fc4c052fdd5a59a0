import * as z from "zod";
import { initialStatus, readiness, readyColumns } from "../../converge/ready-schema.ts";
import type { Condition } from "../../converge/status.ts";
import type { Definition } from "../../kube/crd.ts";
import type { KubeObject, Resource } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";

const resource = (kind: string): Resource => ({
  group: "k8s.amaiz.com",
  version: "v1alpha1",
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

export const ENCRYPTED_SECRETS = resource("EncryptedSecret");
export const CONFIGS = resource("SecretEncryptionConfig");

const name = z.string().min(1);
const secretKey = z.object({ secretKeyRef: z.object({ name, key: name }) });
const gcpId = z.string().regex(/^[\w-]{1,63}$/);
const ambient = "Each is tried in turn. With none, the operator's own cloud identity is used.";

const curve25519 = z.object({
  keyStore: z.object({ name }).describe("The Secret that holds the keys. It is made for a new first provider."),
  rotationSchedule: z.string().optional().describe("Has no effect."),
});

const gcpkms = z.object({
  projectID: z.string().regex(/^[a-z][a-z0-9-]*$/),
  locationID: gcpId,
  keyRingID: gcpId,
  cryptoKeyID: gcpId,
  cryptoKeyVersion: z.int().min(0).optional().describe("Set for an asymmetric key, and absent for a symmetric one."),
  credentials: z.array(secretKey).optional().describe(`Google credential files. ${ambient}`),
});

const awskms = z.object({
  keyID: name.describe("The key's ID, alias or ARN."),
  region: z.string().optional().describe("Needed unless keyID is an ARN."),
  credentials: z
    .array(z.object({ accessKeyID: secretKey, secretAccessKey: secretKey }))
    .optional()
    .describe(`Access keys. ${ambient}`),
});

const provider = z.object({
  name: name.describe("For messages. It plays no part in decryption."),
  curve25519: curve25519.optional(),
  gcpkms: gcpkms.optional(),
  awskms: awskms.optional(),
});

const providers = z
  .array(provider)
  .min(1)
  .describe("The first encrypts, and all decrypt. Each has exactly one of curve25519, gcpkms and awskms.");

const encryptedSecret = z.object({
  encryptionConfigRef: z.object({ name }).describe("A SecretEncryptionConfig in the operator's namespace."),
  data: z
    .record(z.string(), z.string().meta({ format: "byte" }))
    .optional()
    .describe("One ciphertext for each key of the Secret."),
  type: z.string().optional().describe("The Secret's type. Changing it recreates the Secret."),
  status: z
    .object({
      decrypted: z.boolean().optional().describe("True when the Secret holds every value. Absent otherwise."),
      failedToDecrypt: z.record(z.string(), z.string()).optional().describe("Why each failed value did not open."),
      ...readiness,
    })
    .optional(),
});

const config = z.object({
  providers,
  status: z
    .object({
      publicKey: z.string().optional().describe("What `sealwright encrypt` needs, if the first provider has one."),
      publishedKeyStores: z.array(z.string()).optional().describe("Key stores that must never be made afresh."),
      ...readiness,
    })
    .optional(),
});

export const definitions: Definition[] = [
  {
    resource: ENCRYPTED_SECRETS,
    initialStatus,
    secretType: { field: "type" },
    schema: encryptedSecret.describe("A Secret encrypted for a SecretEncryptionConfig, safe to keep in Git."),
    columns: [{ name: "Decrypted", type: "boolean", jsonPath: ".status.decrypted" }, ...readyColumns],
  },
  {
    resource: CONFIGS,
    initialStatus,
    schema: config.describe("The keys that EncryptedSecrets use."),
    columns: readyColumns,
  },
];

export type GcpKms = z.infer<typeof gcpkms>;
export type SecretKeyRef = z.infer<typeof secretKey>["secretKeyRef"];
export type ProviderSpec = z.infer<typeof provider>;

export interface EncryptedSecret extends KubeObject, Omit<z.infer<typeof encryptedSecret>, "status"> {
  status?: { decrypted?: boolean; observedGeneration?: number; conditions?: Condition[] };
}

export interface Config extends KubeObject {
  providers?: unknown;
  status?: { publicKey?: string | undefined; publishedKeyStores?: string[] | undefined; conditions?: Condition[] };
}

/** The installed CRD may be secreter's, which lets through an empty list and entries without a block. */
export function readProviders(config: Config): [ProviderSpec, ...ProviderSpec[]] {
  const invalid = (why: string) => new Problem("InvalidConfig", `${CONFIGS.kind} "${config.metadata.name}": ${why}`);
  const { data: [first, ...others] = [], error } = providers.safeParse(config.providers);
  if (!first) {
    const path = ["providers", ...(error?.issues[0]?.path ?? [])].join(".");
    throw invalid(`${path} is missing, empty or malformed. Correct it.`);
  }
  const unclear = [first, ...others].find((entry) => Object.keys(entry).length !== 2);
  if (unclear) throw invalid(`provider "${unclear.name}" needs exactly one of curve25519, gcpkms and awskms.`);
  return [first, ...others];
}

/** The Secrets that a provider reads: its key store or its credentials. */
export function secretsOf({ curve25519, gcpkms, awskms }: ProviderSpec): string[] {
  const refs = [
    ...(gcpkms?.credentials ?? []),
    ...(awskms?.credentials ?? []).flatMap((pair) => [pair.accessKeyID, pair.secretAccessKey]),
  ];
  return curve25519 ? [curve25519.keyStore.name] : refs.map(({ secretKeyRef }) => secretKeyRef.name);
}
