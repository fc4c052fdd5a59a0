import { autoSource, reflector } from "../../mirror/mirroring.ts";
import type { Subject } from "../subject.ts";

export const subject: Subject = {
  name: "mirror",
  spoilt: /reflection-auto-namespaces/,
  removesForeignKeys: true,
  copiesDataDespiteType: true,
  async prepare(cluster) {
    return {
      async declare(namespace, name, { values, type = "Opaque", annotations }) {
        const home = `${namespace}-source`;
        await cluster.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: home } });
        const source = autoSource(home, name, namespace, values, { type, annotations });
        if (((await cluster.get("Secret", home, name))?.type ?? type) !== type)
          await cluster.delete("Secret", home, name);
        await cluster.apply(source);
      },
      spoil: (namespace, name, marker) =>
        cluster.apply(
          autoSource(
            `${namespace}-source`,
            name,
            namespace,
            { password: marker },
            { annotations: reflector({ "reflection-auto-namespaces": "*" }) },
          ),
        ),
    };
  },
};
