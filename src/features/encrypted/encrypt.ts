import { randomBytes } from "node:crypto";
import { Problem } from "../../problem.ts";
import { encryptFor, KEY_BYTES, packKms, sealBox } from "./cipher.ts";
import { boxContextOf, connectors } from "./kms.ts";
import { CONFIGS, readProviders, type Config } from "./schema.ts";

/** Gives a value's ciphertext in base64. */
export type Encrypt = (value: Uint8Array) => Promise<string>;

/** Encrypts for a config's first provider. A KMS is reached under the process's own identity. */
export async function encrypterFor(config: Config): Promise<Encrypt> {
  const [primary] = readProviders(config);
  const publicKey = config.status?.publicKey;
  const kms = await connectors(primary, undefined, publicKey)[0]?.();
  if (kms) {
    return async (value) => {
      const ownKey = randomBytes(KEY_BYTES);
      const { key, wrapped } = (await kms.generate?.(KEY_BYTES)) ?? { key: ownKey, wrapped: await kms.wrap(ownKey) };
      const suite = primary.awskms ? "awskms" : "gcpkms";
      return packKms({ suite, header: wrapped, sealed: sealBox(key, boxContextOf(primary), value) }).toString("base64");
    };
  }
  if (typeof publicKey !== "string" || !/^[\da-f]{64}$/i.test(publicKey)) {
    const fetch = `kubectl get -n <operator's namespace> ${CONFIGS.plural} ${config.metadata.name} -o yaml`;
    throw new Problem("InvalidConfig", `the config has no usable status.publicKey. Fetch it with: ${fetch}`);
  }
  return (value) => Promise.resolve(encryptFor(Buffer.from(publicKey, "hex"), value).toString("base64"));
}
