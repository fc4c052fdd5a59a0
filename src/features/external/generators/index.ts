import { acrToken } from "./acr.ts";
import { ecrToken } from "./ecr.ts";
import { fakeGenerator } from "./fake.ts";
import { gcrToken } from "./gcr.ts";
import type { GeneratorDefinition } from "./generator.ts";
import { githubToken } from "./github.ts";
import { mfa } from "./mfa.ts";
import { password, uuid } from "./password.ts";
import { cloudsmithToken, quayToken } from "./registries.ts";
import { sshKey } from "./ssh-key.ts";
import { stsToken } from "./sts.ts";
import { vaultDynamicSecret } from "./vault.ts";
import { webhookGenerator } from "./webhook.ts";

const all: GeneratorDefinition[] = [
  password,
  uuid,
  sshKey,
  vaultDynamicSecret,
  ecrToken,
  stsToken,
  gcrToken,
  acrToken,
  githubToken,
  quayToken,
  cloudsmithToken,
  webhookGenerator,
  mfa,
  fakeGenerator,
];

export const generators = new Map(all.map((generator) => [generator.kind, generator]));
