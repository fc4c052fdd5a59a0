import { choice, duration, integer, list, text, toggle, type Flag, type FlagValues } from "../../converge/flags.ts";
import { isAgeRecipient } from "../../formats/age-files.ts";
import { KMS_URI_FORMS, parseKmsUri } from "../../remote/kms/uri.ts";

const pairs = (help: string): Flag<Record<string, string>> => ({
  help,
  placeholder: "name=value,…",
  fallback: {},
  parse(value, earlier) {
    const entries = value
      .split(",")
      .filter(Boolean)
      .map((pair) => /^([^=]+)=(.*)$/s.exec(pair.trim()));
    if (entries.includes(null)) throw new Error("Expected name=value pairs, separated by commas.");
    return { ...earlier, ...Object.fromEntries(entries.map((match) => [match?.[1] ?? "", match?.[2] ?? ""])) };
  },
});

const cutoff: Flag<number> = {
  help: "make a new key if the newest is older than this time, as `date -R` prints it",
  placeholder: "time",
  fallback: 0,
  parse(value) {
    if (value === "") return 0;
    const time = /^\w{3}, \d{1,2} \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}$/.test(value) ? Date.parse(value) : NaN;
    if (Number.isNaN(time)) throw new Error('Expected a time such as "Mon, 02 Jan 2006 15:04:05 -0700".');
    return time;
  },
};

const uris = list("store new sealing keys wrapped by this KMS key, or age recipient; may be repeated", "uri");
const wrappers: Flag<readonly string[]> = {
  ...uris,
  parse(value, earlier) {
    const all = uris.parse(value, earlier);
    if (all.every((each) => isAgeRecipient(each) || parseKmsUri(each))) return all;
    throw new Error(`Expected an age public key, ${KMS_URI_FORMS}.`);
  },
};

export const flags = {
  keyNamespace: text("where the sealing keys live; by default, the operator's namespace", "", "namespace"),
  keyPrefix: text("the start of a new sealing key's name", "sealed-secrets-key"),
  keySize: integer("bits in a new sealing key", 4096, 2048),
  keyTtl: duration("how long a new key's certificate is valid", "87600h"),
  myCn: text("the common name in a new key's certificate"),
  keyRenewPeriod: { ...duration("how often a new sealing key is made; 0 for never", "720h"), alias: "rotate-period" },
  keyOrderPriority: choice(
    "what makes a key the newest",
    ["CertNotBefore", "SecretCreationTimestamp"],
    "CertNotBefore",
  ),
  keyCutoffTime: cutoff,
  keyWrap: wrappers,
  privatekeyLabels: pairs("labels for new sealing keys"),
  privatekeyAnnotations: pairs("annotations for new sealing keys"),
  rateLimit: integer("verify or rotate requests a second from one address", 2, 1),
  rateLimitBurst: integer("further such requests allowed at once", 2),
  updateStatus: toggle("write the status of SealedSecrets", true),
  skipRecreate: toggle("leave a SealedSecret's deleted Secret deleted until the SealedSecret changes"),
  acceptDeprecatedV1Data: toggle("serve SealedSecrets that use spec.data", true),
  metricsOmitSecretLabels: toggle("export no metric that names a SealedSecret"),
};

export type Options = FlagValues<typeof flags>;
