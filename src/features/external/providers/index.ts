import { aws } from "./aws/definition.ts";
import { azurekv } from "./azure/definition.ts";
import { bitwarden } from "./bitwarden/definition.ts";
import { doppler } from "./doppler/definition.ts";
import { fake } from "./fake.ts";
import { gcpsm } from "./gcpsm/definition.ts";
import { gitlab } from "./gitlab/definition.ts";
import { infisical } from "./infisical/definition.ts";
import { kubernetes } from "./kubernetes/definition.ts";
import { onePasswordSdk } from "./onepassword-sdk/definition.ts";
import { onePassword } from "./onepassword/definition.ts";
import { oracle } from "./oracle/definition.ts";
import type { ProviderDefinition } from "./provider.ts";
import { openBao, vault } from "./vault/definition.ts";
import { webhook } from "./webhook/definition.ts";
import { yandexLockbox } from "./yandexlockbox/definition.ts";

/** By their field under a store's `spec.provider`. */
export const providers = new Map<string, ProviderDefinition>([
  ["aws", aws],
  ["azurekv", azurekv],
  ["bitwardensecretsmanager", bitwarden],
  ["doppler", doppler],
  ["fake", fake],
  ["gcpsm", gcpsm],
  ["gitlab", gitlab],
  ["infisical", infisical],
  ["kubernetes", kubernetes],
  ["onepassword", onePassword],
  ["onepasswordSDK", onePasswordSdk],
  ["openBao", openBao],
  ["oracle", oracle],
  ["vault", vault],
  ["webhook", webhook],
  ["yandexlockbox", yandexLockbox],
]);
