// Keys are named as in .sops.yaml. A client is made from the name alone, so the key that was allowed is the key that is asked.

const FORMS = {
  age: /^age1[a-z0-9]*\*?$/,
  kms: /^(arn:[\w-]+:kms:[a-z0-9-]+:\d+:(?:key|alias)\/[\w/-]+)(?:\+(arn:[\w-]+:iam::\d+:role\/[\w+.@/-]+))?$/,
  gcp_kms: /^projects\/\w[\w.:-]*\/locations\/[\w-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/,
  azure_kv: /^(https?:\/\/[\w.:-]+)\/keys\/([\w-]+)(?:\/(\w+))?$/,
  hc_vault: /^(https?:\/\/[\w.:[\]-]+)\/v1\/((?:\w[\w.-]*\/)+)keys\/(\w[\w.-]*)$/,
};

/** The lists of a `sops` entry whose keys Sealwright can use. */
export type KeySource = keyof typeof FORMS;

/** The parts of a name, or nothing if it is not the name of a key of this source. */
export const partsOf = (source: KeySource, name: string): (string | undefined)[] | undefined =>
  FORMS[source].exec(name)?.slice(1);

/** One entry of `--sops-keys`. */
export interface Grant {
  source: KeySource;
  key: string;
  /** A name, or a prefix followed by `*`. */
  namespace: string;
}

export function parseGrant(entry: string): Grant {
  const [key = "", namespace = "*", ...rest] = entry.split("=");
  const source = (Object.keys(FORMS) as KeySource[]).find((each) => partsOf(each, key));
  if (source && rest.length === 0 && /^(?=.)[a-z0-9-]*\*?$/.test(namespace)) return { source, key, namespace };
  throw new Error(
    "Expected KEY or KEY=NAMESPACE, where KEY is an age recipient, an AWS key's ARN, a Cloud KMS key's resource name, " +
      "or the URL of a key in Key Vault or Transit.",
  );
}

/** A Key Vault key that is listed without a version stands for all its versions. */
export const isSameKey = (listed: string, { source, name }: { source: string; name: string }): boolean =>
  listed === name || (source === "azure_kv" && listed === name.replace(/(\/keys\/[^/]+)\/\w+$/, "$1"));

/** A name from a file, as it may be shown. A post-quantum recipient has 1,959 characters. */
export function shortName(name: string): string {
  const most = name.startsWith("age1pq1") ? 40 : 240;
  return name.slice(0, most).replace(/[^ -~]/g, "?") + (name.length > most ? "*" : "");
}
