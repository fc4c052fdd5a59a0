import { aws } from "./aws/definition.ts";
import { doppler } from "./doppler/definition.ts";
import { fake } from "./fake.ts";
import { gcpsm } from "./gcpsm/definition.ts";
import { kubernetes } from "./kubernetes/definition.ts";
import type { ProviderDefinition } from "./provider.ts";
import { openBao, vault } from "./vault/definition.ts";
import { yandexLockbox } from "./yandexlockbox/definition.ts";

/** By their field under a store's `spec.provider`. */
export const providers = new Map<string, ProviderDefinition>([
  ["aws", aws],
  ["doppler", doppler],
  ["fake", fake],
  ["gcpsm", gcpsm],
  ["kubernetes", kubernetes],
  ["openBao", openBao],
  ["vault", vault],
  ["yandexlockbox", yandexLockbox],
]);
