// The functions that each kind of object offers.
import { Fault } from "../error.ts";
import { LimitFault, orElse } from "../limits.ts";
import { Dict } from "../values.ts";
import { toYaml } from "../yaml/write.ts";
import { builtins } from "./builtins.ts";
import { caseFunctions } from "./cases.ts";
import { cryptoFunctions } from "./crypto.ts";
import { dateFunctions } from "./dates.ts";
import { dictFunctions } from "./dicts.ts";
import { encodingFunctions, hexdec } from "./encodings.ts";
import { listFunctions } from "./lists.ts";
import { logicFunctions } from "./logic.ts";
import { numberFunctions } from "./numbers.ts";
import { pathFunctions } from "./paths.ts";
import { patternFunctions } from "./patterns.ts";
import { pkiFunctions } from "./pki.ts";
import { randomFunctions } from "./random.ts";
import { fn, lazily, string, value, type Functions } from "./signature.ts";
import { stringFunctions } from "./strings.ts";
import { versionFunctions } from "./versions.ts";

const shared: Functions = {
  ...builtins,
  ...stringFunctions,
  ...caseFunctions,
  ...numberFunctions,
  ...listFunctions,
  ...dictFunctions,
  ...logicFunctions,
  ...encodingFunctions,
  ...pathFunctions,
  ...patternFunctions,
  ...versionFunctions,
  ...dateFunctions,
  ...randomFunctions,
  ...cryptoFunctions,
};

const external: Functions = {
  ...pkiFunctions,
  hexdec,
  toYaml: fn([value], (given) => orElse(() => toYaml(given), "")),
  fromYaml: lazily(() => import("../yaml/read.ts"))([string], ({ fromYaml }, text) => {
    try {
      return fromYaml(text);
    } catch (error) {
      if (!(error instanceof Fault) || error instanceof LimitFault) throw error;
      return new Dict(new Map([["Error", error.message]]));
    }
  }),
};

export const dialects = {
  sealed: new Map(Object.entries(shared)),
  external: new Map(Object.entries({ ...shared, ...external })),
};

const readsTheHost = ["env", "expandenv", "getHostByName"];
const makesKeys = /^(genPrivateKey|buildCustomCert|gen(CA|SelfSignedCert|SignedCert)(WithKey)?)$/;

/** Why a template cannot call the function; nothing if it can. */
export function whyUnknown(name: string, dialect: keyof typeof dialects): string | undefined {
  if (dialects[dialect].has(name)) return undefined;
  const unknown = `function "${name}" is not defined`;
  if (readsTheHost.includes(name)) return `${unknown}: a template may not read the operator's environment or network`;
  if (makesKeys.test(name))
    return `${unknown}: keys and certificates are not made in templates; seal or store one instead`;
  return dialects.external.has(name)
    ? `${unknown} for SealedSecrets; only External Secrets' templates have it`
    : unknown;
}
