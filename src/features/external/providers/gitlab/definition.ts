import type { ProviderDefinition } from "../provider.ts";
import { gitlabSchema, NO_CREATION, type GitlabConfig } from "./schema.ts";

export const gitlab: ProviderDefinition<GitlabConfig> = {
  schema: gitlabSchema,
  readOnly: true,
  metricLabel: () => "GitLab",
  cannotCreate: () => NO_CREATION,
  connect: async (config, connection) => (await import("./client.ts")).connectGitlab(config, connection),
};
