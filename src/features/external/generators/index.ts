import { acrToken } from "./acr.ts";
import { ecrToken } from "./ecr.ts";
import type { GeneratorDefinition } from "./generator.ts";
import { password, uuid } from "./password.ts";
import { sshKey } from "./ssh-key.ts";
import { vaultDynamicSecret } from "./vault.ts";

const all: GeneratorDefinition[] = [password, uuid, sshKey, vaultDynamicSecret, ecrToken, acrToken];

export const generators = new Map(all.map((generator) => [generator.kind, generator]));
