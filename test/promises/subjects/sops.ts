import { AGE, sopsSecret } from "../../sops/objects.ts";
import type { Subject } from "../subject.ts";

export const subject: Subject = {
  name: "SopsSecret",
  spoilt: /password/,
  kind: "SopsSecret",
  optIn: { "sopssecret/managed": "true" },
  optInFeature: { name: "sops", env: AGE.env },
  prepare: async (cluster) => ({
    declare: async (namespace, name, { values, type, annotations }) =>
      cluster.apply(await sopsSecret({ namespace, name, annotations }, [{ name, type, stringData: values }])),
    // One value opens, and the other was never encrypted.
    async spoil(namespace, name, marker) {
      const object = await sopsSecret({ namespace, name }, [{ name, stringData: { good: marker } }]);
      object.spec.secretTemplates[0].stringData.password = marker;
      return cluster.apply(object);
    },
  }),
};
