import type { KeyObject } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sealValue } from "../../features/sealed/cipher.ts";
import { labelOf } from "../../features/sealed/unseal.ts";
import { messageOf } from "../../formats/text.ts";
import { note, warn } from "../terminal.ts";
import type { OperatorFlags } from "./flags.ts";
import { OperatorLink } from "./operator-link.ts";

const LOAD_TIMEOUT_MS = 10_000;

/**
 * Seals a value for each key, and asks the operator until it opens them all. Resolves to false if it never does. An
 * operator that cannot be asked is only warned of, since keys are often restored before it is installed.
 */
export async function untilLoaded(keys: KeyObject[], flags: OperatorFlags): Promise<boolean> {
  const metadata = { namespace: flags.controllerNamespace, name: "restored-keys" };
  const values = keys.map((key, index) => [`${index}`, sealValue(key, labelOf(metadata), Buffer.from("test"))]);
  const spec = { encryptedData: Object.fromEntries(values) as object };
  const link = new OperatorLink({ ...flags, requestTimeout: flags.requestTimeout || LOAD_TIMEOUT_MS });
  const deadline = Date.now() + LOAD_TIMEOUT_MS;
  try {
    while (Date.now() < deadline) {
      const answer = await link.post("verify", {
        apiVersion: "bitnami.com/v1alpha1",
        kind: "SealedSecret",
        metadata,
        spec,
      });
      if (answer.status === 200) {
        note("The operator has loaded the keys.");
        return true;
      }
      if (answer.status !== 409) throw link.refusal(answer);
      await sleep(250);
    }
    return false;
  } catch (error) {
    warn(`could not ask the operator whether it has loaded the keys: ${messageOf(error)}`);
    return true;
  }
}
