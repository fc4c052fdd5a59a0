// The cloud identity of the old controllers: their annotations, labels, variables and volumes.
import { podOf } from "../kube/workloads.ts";
import type { Controller, Inventory } from "./inventory.ts";

export interface IdentityValues {
  serviceAccount?: { annotations: Record<string, string> };
  podLabels?: Record<string, string>;
  extraEnv?: object[];
  extraVolumes?: object[];
  extraVolumeMounts?: object[];
}

const CLOUD_MARK = /^((eks\.amazonaws\.com|iam\.gke\.io|azure\.workload\.identity)\/|aadpodidbinding$)/;
const CLOUD_SETTING = /^(AWS_(?!CA_BUNDLE$)|AZURE_|MSI_|GOOGLE_|GCE_|CLOUDSDK_|DOPPLER_|OCI_|(HTTPS?|NO)_PROXY$)/i;
const NAMES_A_FILE =
  /^(GOOGLE_APPLICATION_CREDENTIALS|(AZURE_FEDERATED|AWS_WEB_IDENTITY)_TOKEN_FILE|AWS_(SHARED_CREDENTIALS|CONFIG)_FILE)$/;
/** Any other literal may be a credential, as a proxy's URL can be, and is never printed. */
const HARMLESS =
  /^(AWS_((DEFAULT_)?REGION|STS_REGIONAL_ENDPOINTS|ROLE_ARN)|AZURE_(CLIENT_ID|TENANT_ID|AUTHORITY_HOST)|GOOGLE_CLOUD_PROJECT|GCE_METADATA_HOST|DOPPLER_VERIFY_TLS|NO_PROXY)$/i;

const isCarried = (name: string) => HARMLESS.test(name) || NAMES_A_FILE.test(name);

/** The volumes that hold a file which a variable names, and tokens for a cloud, which such a file may name in turn. */
function volumesOf({ workload, container: { env = [], volumeMounts = [] } }: Controller) {
  const files = env.flatMap(({ name, value }) => (NAMES_A_FILE.test(name) && value) || []);
  return volumeMounts.flatMap((mount) => {
    const volume = podOf(workload).volumes?.find(({ name }) => name === mount.name);
    const holdsFile = files.some((file) => `${file}/`.startsWith(mount.mountPath.replace(/\/*$/, "/")));
    const isToken = volume?.projected?.sources?.some(({ serviceAccountToken }) => serviceAccountToken?.audience);
    return volume && (holdsFile || isToken) ? [{ mount, volume, namespace: workload.metadata.namespace }] : [];
  });
}

/** `withheld` says what is left to a person. */
export function identityOf({
  moving,
  serviceAccounts,
  destination,
}: Inventory): IdentityValues & { withheld: string[] } {
  const controllers = moving
    .filter(({ tool }) => ["encrypted", "external", "sops"].includes(tool.feature))
    .flatMap((each) => each.controllers);
  const marksIn = (maps: (Record<string, string> | undefined)[]) =>
    maps.flatMap((map) => Object.entries(map ?? {})).filter(([name]) => CLOUD_MARK.test(name));
  const accounts = serviceAccounts.filter(({ metadata }) =>
    controllers.some(
      ({ workload }) =>
        metadata.namespace === workload.metadata.namespace && metadata.name === podOf(workload).serviceAccountName,
    ),
  );
  const annotations = marksIn(accounts.map(({ metadata }) => metadata.annotations));
  const labels = marksIn(controllers.map(({ workload }) => workload.spec.template?.metadata?.labels));
  const variables = new Map(
    controllers
      .flatMap(({ container }) => container.env ?? [])
      .filter(({ name }) => CLOUD_SETTING.test(name))
      .map((entry) => [entry.name, entry]),
  );
  const extraEnv = [...variables.values()].filter(({ name }) => isCarried(name));
  const rest = [...variables.keys()].filter((name) => !isCarried(name));
  const volumes = [...new Map(controllers.flatMap(volumesOf).map((each) => [each.volume.name, each])).values()];
  const elsewhere = volumes
    .filter(({ namespace }) => namespace !== destination.namespace)
    .flatMap(({ volume: { secret, configMap }, namespace = "" }) => [
      ...(secret ? [`Secret ${namespace}/${secret.secretName ?? ""}`] : []),
      ...(configMap ? [`ConfigMap ${namespace}/${configMap.name ?? ""}`] : []),
    ]);
  return {
    ...(annotations.length > 0 && { serviceAccount: { annotations: Object.fromEntries(annotations) } }),
    ...(labels.length > 0 && { podLabels: Object.fromEntries(labels) }),
    ...(extraEnv.length > 0 && { extraEnv }),
    ...(volumes.length > 0 && {
      extraVolumes: volumes.map(({ volume }) => volume),
      extraVolumeMounts: volumes.map(({ mount }) => mount),
    }),
    withheld: [
      rest.length > 0 && `Add ${rest.join(", ")} to extraEnv yourself: they may hold credentials, and are not shown.`,
      elsewhere.length > 0 &&
        `First copy ${elsewhere.join(", ")} to the namespace ${destination.namespace}, for the Pods to mount. Name a Secret in --protected-secrets.`,
    ].filter((line) => line !== false),
  };
}
