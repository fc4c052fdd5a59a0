// No built-in store is read-only yet. This one is Vault without the methods that write.
import { vault } from "../../src/features/external/providers/vault/definition.ts";

export const readOnlyStore = {
  schema: vault.schema,
  readOnly: true,
  async connect(config, connection) {
    const provider = await vault.connect(config, connection);
    return {
      locate: (key) => provider.locate(key),
      validate: () => provider.validate(),
      read: (key, options) => provider.read(key, options),
      find: (query, wanted) => provider.find(query, wanted),
      creation: { refused: "the store is read-only" },
    };
  },
};
