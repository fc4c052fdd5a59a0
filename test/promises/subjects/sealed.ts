import { certificateOf, PREFIX, sealedSecret } from "../../sealed/sealing.ts";
import type { Subject } from "../subject.ts";

export const subject: Subject = {
  name: "SealedSecret",
  spoilt: /no key could decrypt/,
  kind: "SealedSecret",
  optIn: { [`${PREFIX}managed`]: "true" },
  async prepare(cluster, operator) {
    const certificate = await certificateOf(operator);
    return {
      declare: (namespace, name, { values, type, annotations }) =>
        cluster.apply(sealedSecret(certificate, namespace, name, values, { annotations, template: type && { type } })),
      // The cause is found by opening the value under its true label.
      spoil: (namespace, name, marker) =>
        cluster.apply(sealedSecret(certificate, namespace, name, { password: marker }, { label: "" })),
    };
  },
};
