import { usesDefaultChain } from "../../../../remote/aws/identity.ts";
import type { ProviderDefinition } from "../provider.ts";
import { awsSchema, type AwsConfig } from "./schema.ts";

export const aws: ProviderDefinition<AwsConfig> = {
  schema: awsSchema,
  metricLabel: (call) =>
    ({ secretsmanager: "AWS/SecretsManager", ssm: "AWS/ParameterStore" })[call.split(":")[0] ?? ""],
  unsupported: ({ service }) => (service === "CertificateManager" ? `AWS service "${service}"` : undefined),
  usesOperatorIdentity: usesDefaultChain,
  connect: async (config, connection) =>
    config.service === "SecretsManager"
      ? (await import("./secrets-manager.ts")).connectSecretsManager(config, connection)
      : (await import("./parameter-store.ts")).connectParameterStore(config, connection),
};
