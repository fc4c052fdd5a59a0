import { ecrToken } from "./ecr.ts";
import { gcrToken } from "./gcr.ts";
import type { GeneratorDefinition } from "./generator.ts";
import { password, uuid } from "./password.ts";
import { sshKey } from "./ssh-key.ts";
import { stsToken } from "./sts.ts";
import { vaultDynamicSecret } from "./vault.ts";

const all: GeneratorDefinition[] = [password, uuid, sshKey, vaultDynamicSecret, ecrToken, gcrToken, stsToken];

export const generators = new Map(all.map((generator) => [generator.kind, generator]));
