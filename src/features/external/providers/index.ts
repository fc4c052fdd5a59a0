import { aws } from "./aws/definition.ts";
import { bitwarden } from "./bitwarden/definition.ts";
import { doppler } from "./doppler/definition.ts";
import { fake } from "./fake.ts";
import { kubernetes } from "./kubernetes/definition.ts";
import { onePasswordSdk } from "./onepassword-sdk/definition.ts";
import { onePassword } from "./onepassword/definition.ts";
import type { ProviderDefinition } from "./provider.ts";
import { openBao, vault } from "./vault/definition.ts";

/** By their field under a store's `spec.provider`. */
export const providers = new Map<string, ProviderDefinition>([
  ["aws", aws],
  ["bitwardensecretsmanager", bitwarden],
  ["doppler", doppler],
  ["fake", fake],
  ["kubernetes", kubernetes],
  ["onepassword", onePassword],
  ["onepasswordSDK", onePasswordSdk],
  ["openBao", openBao],
  ["vault", vault],
]);
