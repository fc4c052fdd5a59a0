import { schema, type AcrSpec } from "./acr-schema.ts";
import type { GeneratorDefinition } from "./generator.ts";

export const acrToken: GeneratorDefinition<AcrSpec> = {
  kind: "ACRAccessToken",
  plural: "acraccesstokens",
  field: "acrAccessTokenSpec",
  issuesCredential: true,
  schema,
  issuerOf: (spec) => [spec.registry, spec.tenantId, spec.scope, spec.environmentType, spec.auth],
  unsupported: (spec) => (spec.environmentType === "AzureStackCloud" ? "ACR in AzureStackCloud" : undefined),
  usesOperatorIdentity: ({ auth: { servicePrincipal, managedIdentity, workloadIdentity } }) =>
    !servicePrincipal && Boolean(managedIdentity ?? (workloadIdentity && !workloadIdentity.serviceAccountRef)),
  generate: async (spec, connection) => (await import("./acr-exchange.ts")).issueAcrToken(spec, connection),
};
