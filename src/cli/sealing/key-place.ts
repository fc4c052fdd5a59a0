// Where the operator keeps its sealing keys.
import type { FlagValues } from "../../converge/flags.ts";
import { CERTIFICATE_CONFIG_MAP, isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { flags as sealedFlags } from "../../features/sealed/flags.ts";
import { isWrapped, readCertificate, readKeySecret } from "../../features/sealed/key-secret.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { CONFIG_MAPS, SECRETS, type DataObject } from "../../kube/objects.ts";
import { operatorsIn, runs } from "../installed.ts";
import type { OperatorFlags } from "./flags.ts";

export interface KeyFlags extends OperatorFlags {
  keyNamespace?: string | undefined;
  keyPrefix?: string | undefined;
}

export interface KeyPlace {
  namespace: string;
  prefix: string;
  /** The operator's `--key-wrap`, if its Deployment was found. */
  keyWrap?: readonly string[] | undefined;
}

export async function publishedFingerprint(client: Client, flags: OperatorFlags): Promise<string | undefined> {
  const place = { namespace: flags.controllerNamespace, name: CERTIFICATE_CONFIG_MAP };
  return (await client.get<DataObject>(CONFIG_MAPS, place).catch(() => undefined))?.data?.fingerprint;
}

/**
 * Goes by the command's flags, then by the operator's Deployment, then by where the key that it seals with is.
 * @param withWrapping reads the Deployment even if the flags leave no doubt of the place.
 */
export async function findKeyPlace(client: Client, flags: KeyFlags, { withWrapping = false } = {}): Promise<KeyPlace> {
  const { controllerNamespace: home, keyNamespace, keyPrefix } = flags;
  if (keyNamespace && keyPrefix && !withWrapping) return { namespace: keyNamespace, prefix: keyPrefix };
  const fits = ({ namespace }: KeyPlace) => !keyNamespace || namespace === keyNamespace;
  const declared = (await operatorsIn(client, home))
    .filter((operator) => runs(operator, "sealed"))
    .map((operator) => operator as typeof operator & FlagValues<typeof sealedFlags>)
    .map((operator) => ({
      namespace: operator.keyNamespace || home,
      prefix: operator.keyPrefix,
      keyWrap: operator.keyWrap,
    }))
    .filter(fits);
  const keyWrap = declared[0]?.keyWrap;
  if (keyNamespace && keyPrefix) return { namespace: keyNamespace, prefix: keyPrefix, keyWrap };
  const places = declared.length > 0 ? declared : await placesOfPublishedKey(client, flags);
  if (namespacesOf(places).length > 1)
    throw new Error(`the keys could be those of ${namespacesOf(places).join(" or ")}. Choose with --key-namespace`);
  const { namespace = keyNamespace || home, prefix = sealedFlags.keyPrefix.fallback } = places[0] ?? {};
  return { namespace, prefix: keyPrefix || prefix, keyWrap };
}

const namespacesOf = (places: { namespace?: string | undefined }[]): string[] => [
  ...new Set(places.map(({ namespace = "" }) => `namespace "${namespace}"`)),
];

/** Only a Secret that has the private key counts, so a tenant cannot have keys restored into a namespace of theirs. */
async function placesOfPublishedKey(client: Client, flags: KeyFlags): Promise<KeyPlace[]> {
  const { controllerNamespace: home, keyNamespace } = flags;
  const fingerprint = await publishedFingerprint(client, flags);
  const secrets = await client
    .list<DataObject>(SECRETS, { namespace: keyNamespace || undefined, labelSelector: SEALING_KEY_LABEL })
    .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error as Error)));
  const holders = secrets.filter((secret) => {
    // Anyone can make what looks like a wrapped key, so that counts only where the user has said to look.
    const isExpected = secret.metadata.namespace === (keyNamespace || home);
    const key = isWrapped(secret) && isExpected ? readCertificate(secret) : readKeySecret(secret);
    return typeof key !== "string" && key.fingerprint === fingerprint;
  });
  const found = secrets.map(({ metadata }) => metadata).filter((metadata) => !isMirror(metadata));
  if (!keyNamespace && holders.length === 0 && found.length > 0 && found.every(({ namespace }) => namespace !== home)) {
    throw new Error(
      `namespace "${home}" has no sealing keys, and there are some in ${namespacesOf(found).join(" and ")}. ` +
        "Say where the operator is with --controller-namespace, or where its keys belong with --key-namespace",
    );
  }
  return holders.map(({ metadata }) => ({
    namespace: metadata.namespace ?? home,
    prefix: metadata.generateName ?? sealedFlags.keyPrefix.fallback,
  }));
}
