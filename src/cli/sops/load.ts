import type { Source } from "../../manifests/source.ts";

/** The commands for a SOPS file, if this is one. They are loaded only then. */
export const sopsCommandsFor = async ({ text }: Source) =>
  text.includes("ENC[AES256_GCM,") && !/\bkind["']?\s*:\s*["']?SealedSecret/.test(text)
    ? import("./commands.ts")
    : undefined;
