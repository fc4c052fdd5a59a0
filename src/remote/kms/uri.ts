// The URIs by which cosign names a key. A client is loaded only when it is used.
import { Problem } from "../../problem.ts";
import type { Kms } from "./kms.ts";

export interface KmsUri {
  /** Whether the URI itself chooses a server outside the cloud's own domains, which would be sent the credentials. */
  namesServer: boolean;
  connect(): Promise<Kms>;
}

const AWS = /^awskms:\/\/([\w.:-]*)\/((?:mrk-)?[\da-f-]{32,36}|alias\/[\w/-]+|arn:[\w-]+:kms:[\w:/-]+)$/;
const GCP = /^gcpkms:\/\/(projects\/[\w.:-]+\/locations\/[\w-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+)$/;
const AZURE = /^azurekms:\/\/([\w-]+\.[\w.-]+(?::\d{1,5})?)\/([\w-]+)(?:\/(\w+))?$/;
const AZURE_DOMAINS = /\.(vault|managedhsm)\.(azure\.net|azure\.cn|usgovcloudapi\.net)$/;
const TRANSIT = /^hashivault:\/\/(\w(?:[\w.-]*\w)?)$/;

export const KMS_URI_FORMS =
  "awskms:///ARN, gcpkms://projects/P/locations/L/keyRings/R/cryptoKeys/K, " +
  "azurekms://VAULT.vault.azure.net/KEY or hashivault://KEY";

async function connectAws(keyID: string, host: string | undefined): Promise<Kms> {
  const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const region = keyID.startsWith("arn:") ? undefined : AWS_REGION || AWS_DEFAULT_REGION;
  if (!region && !keyID.startsWith("arn:"))
    throw new Problem("KmsError", "the key's region is not known. Name the key by its ARN, or set AWS_REGION.");
  return (await import("./aws.ts")).awsKms({ keyID, region, endpoint: host ? `https://${host}` : undefined });
}

async function connectTransit(name: string): Promise<Kms> {
  const { VAULT_ADDR: address, TRANSIT_SECRET_ENGINE_PATH: path } = process.env;
  if (!address) throw new Problem("KmsError", "VAULT_ADDR is not set. Set it to Vault's URL.");
  return (await import("./transit.ts")).transitKms({ address, enginePath: path || "transit", name });
}

/** Nothing, if the text is not such a URI. The key is used under the process's own identity. */
export function parseKmsUri(uri: string): KmsUri | undefined {
  const [, endpoint, keyID] = AWS.exec(uri) ?? [];
  if (keyID) return { namesServer: endpoint !== "", connect: () => connectAws(keyID, endpoint) };
  const [, resource] = GCP.exec(uri) ?? [];
  if (resource)
    return { namesServer: false, connect: async () => (await import("./gcp.ts")).gcpKms({ name: resource }) };
  const [, host, name, version] = AZURE.exec(uri) ?? [];
  if (host && name) {
    const connect = async () => (await import("./azure.ts")).azureKms({ vaultUrl: `https://${host}`, name, version });
    return { namesServer: !AZURE_DOMAINS.test(host), connect };
  }
  const [, key] = TRANSIT.exec(uri) ?? [];
  return key ? { namesServer: false, connect: () => connectTransit(key) } : undefined;
}
