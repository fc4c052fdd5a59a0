import { config, curve, encrypted, encryptedSecret, publishedKey } from "../../encrypted/objects.ts";
import { base64Of } from "../../support/index.ts";
import type { Subject } from "../subject.ts";

export const subject: Subject = {
  name: "EncryptedSecret",
  spoilt: /password/,
  kind: "EncryptedSecret",
  optIn: { "sealwright.dev/managed": "true" },
  async prepare(cluster) {
    await cluster.apply(config("kube-system", "promises", [curve("promises-keystore")]));
    const key = await publishedKey(cluster, "kube-system", "promises");
    return {
      declare: (namespace, name, { values, type, annotations }) =>
        cluster.apply(encryptedSecret({ namespace, name, annotations }, "promises", encrypted(key, values), type)),
      // One value opens, and the other was never encrypted.
      spoil: (namespace, name, marker) =>
        cluster.apply(
          encryptedSecret({ namespace, name }, "promises", {
            ...encrypted(key, { good: marker }),
            ...base64Of({ password: marker }),
          }),
        ),
    };
  },
};
