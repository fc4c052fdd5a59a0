import { Problem } from "../../converge/problem.ts";
import { encryptFor, packKms, sealBox } from "./cipher.ts";
import { connectors } from "./providers/connect.ts";
import { CONFIGS, readProviders, type Config } from "./schema.ts";

/** Gives a value's ciphertext in base64. */
export type Encrypt = (value: Uint8Array) => Promise<string>;

/** Encrypts for a config's first provider. A KMS is reached under the process's own identity. */
export async function encrypterFor(config: Config): Promise<Encrypt> {
  const [primary] = readProviders(config);
  const publicKey = config.status?.publicKey;
  const kms = await connectors(primary)[0]?.();
  if (kms) {
    return async (value) => {
      const { key, wrapped } = await kms.newDataKey(publicKey);
      const suite = primary.awskms ? "awskms" : "gcpkms";
      return packKms({ suite, header: wrapped, sealed: sealBox(key, kms.context, value) }).toString("base64");
    };
  }
  if (typeof publicKey !== "string" || !/^[\da-f]{64}$/i.test(publicKey)) {
    const fetch = `kubectl get -n <operator's namespace> ${CONFIGS.plural} ${config.metadata.name} -o yaml`;
    throw new Problem("InvalidConfig", `the config has no usable status.publicKey. Fetch it with: ${fetch}`);
  }
  return (value) => Promise.resolve(encryptFor(Buffer.from(publicKey, "hex"), value).toString("base64"));
}
