import type { Source } from "../../manifests/source.ts";

/** The commands for a SOPS file, if this is one. They are loaded only then. */
export async function sopsCommandsFor({ text }: Source) {
  if (!text.includes("ENC[AES256_GCM,") || /\bkind["']?\s*:\s*["']?SealedSecret/.test(text)) return undefined;
  const { set, unset, unseal } = await import("./commands.ts");
  return { set, unset, unseal };
}
