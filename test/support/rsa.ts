import { generateKeyPairSync } from "node:crypto";

/** Outlives this module, which is loaded again for each file. */
const made = (globalThis[Symbol.for("sealwright.test.rsa")] ??= []);
let taken = 0;

/** A pair that no other call in this file gets. Making one is slow, so a later file gets the same pairs again. */
export const rsaKeyPair = () => (made[taken++] ??= generateKeyPairSync("rsa", { modulusLength: 2048 }));
