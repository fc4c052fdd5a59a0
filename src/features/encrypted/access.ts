import { matchesPrefix } from "../../formats/glob.ts";
import type { Config } from "./schema.ts";

export const ALLOWED_NAMESPACES = "sealwright.dev/allowed-namespaces";

/** The annotation is a comma-separated list of names, where a final `*` stands for any ending. Without it, all may. */
export function mayUse({ metadata }: Config, namespace: string): boolean {
  const entries = metadata.annotations?.[ALLOWED_NAMESPACES]?.split(",").map((entry) => entry.trim());
  return entries?.some((entry) => matchesPrefix(entry, namespace)) ?? true;
}
