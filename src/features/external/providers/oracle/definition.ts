import type { ProviderDefinition } from "../provider.ts";
import { isRegionName, NO_CREATION, oracleSchema, type OracleConfig } from "./schema.ts";

export const oracle: ProviderDefinition<OracleConfig> = {
  schema: oracleSchema,
  unsupported({ principalType, auth, region }) {
    if (principalType === "InstancePrincipal" || (principalType !== "Workload" && !auth))
      return `Oracle principalType "InstancePrincipal"`;
    return isRegionName(region) ? undefined : "an Oracle region given by anything but its full name";
  },
  usesOperatorIdentity: ({ principalType, serviceAccountRef }) => principalType === "Workload" && !serviceAccountRef,
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectOracle(config, connection),
};
