// All that `migrate` reads. A list that is forbidden is an error: advice from half a view could cost Secrets.
import { SEALING_KEY_LABEL } from "../converge/guard.ts";
import type { Client, ListOptions } from "../kube/client.ts";
import { OUR_SCHEMA, type Definition, type Schema } from "../kube/crd.ts";
import {
  apiVersionOf,
  CONFIG_MAPS,
  CRDS,
  NAMESPACES,
  qualifiedName,
  SECRETS,
  SERVICE_ACCOUNTS,
  type KubeObject,
  type Resource,
} from "../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../kube/selector.ts";
import {
  CRON_JOBS,
  DAEMON_SETS,
  DEPLOYMENTS,
  JOBS,
  NAME_LABEL,
  podOf,
  PODS,
  STATEFUL_SETS,
  type Container,
  type Workload,
} from "../kube/workloads.ts";
import { chosenFeatures, features } from "../operator/features.ts";
import { TOOLS, type Tool } from "../operator/replaced-tools.ts";
import { sdkServers } from "./bitwarden.ts";
import { Installers, isKept, RELEASE_NAME, RELEASE_NAMESPACE, type Installer } from "./installers.ts";
import { findAddress, type KubesealAddress } from "./kubeseal-address.ts";
import { readRights, type Rights } from "./rights.ts";
import { containerOf, flagsOf, isController } from "./tools.ts";

const WEBHOOKS: Resource = {
  group: "admissionregistration.k8s.io",
  version: "v1",
  kind: "ValidatingWebhookConfiguration",
  plural: "validatingwebhookconfigurations",
  namespaced: false,
};

/** An object with its kind filled in, which lists leave out, and the resource by which to change it. */
export type Live<T extends KubeObject = KubeObject> = T & { kind: string; resource: Resource };

export interface Crd extends KubeObject {
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string };
    conversion?: { strategy?: string };
    versions: { name: string; served: boolean; schema?: { openAPIV3Schema?: Schema & { description?: string } } }[];
  };
  status?: { storedVersions?: string[] };
}

export interface InstalledCrd {
  crd: Live<Crd>;
  /** Absent for a kind that Sealwright lacks. */
  ours: Definition | undefined;
  /** Whether Sealwright's schema has taken the place of the tool's. */
  replaced: boolean;
  /** Whether Sealwright's release may render it. */
  handedOver: boolean;
}

export interface Controller {
  workload: Live<Workload>;
  container: Container;
  installer: Installer | undefined;
  running: boolean;
}

/** What a cluster has of one tool. */
export interface Presence {
  tool: Tool;
  found: boolean;
  controllers: Controller[];
  /** Its controllers, and the workloads that only help them. */
  workloads: Live<Workload>[];
  hasWebhookServer: boolean;
  installers: Installer[];
  crds: InstalledCrd[];
  /** The objects of its CRDs. */
  objects: Live[];
}

export interface Webhooks extends KubeObject {
  webhooks?: { name: string }[];
}

/** Sealwright's own Helm release, which may be yet to come. */
export interface Destination {
  name: string;
  namespace: string;
  /** Those that it runs: none until it is installed. */
  features: string[];
  flags: Map<string, string>;
}

export interface Inventory {
  destination: Destination;
  /** One for each tool that is to be replaced, found or not. */
  moving: Presence[];
  /** Tools that were found, and whose feature was not chosen. */
  staying: Presence[];
  /** These four kinds are read as metadata alone. */
  secrets: Live[];
  configMaps: Live[];
  namespaces: Live[];
  serviceAccounts: Live[];
  webhooks: Live<Webhooks>[];
  /** What makes up each bitwarden-sdk-server. */
  sdkServers: Live[];
  /** The workloads that Reloader could restart. Empty unless it is among the tools that move. */
  restartable: Live<Workload>[];
  /** Whether the API server has ValidatingAdmissionPolicies. */
  hasAdmissionPolicies: boolean;
  /** These two are absent unless their tool's controller is among those that move. */
  kubeseal: KubesealAddress | undefined;
  externalRights: Rights | undefined;
  installerOf: (object: KubeObject) => Promise<Installer | undefined>;
}

export interface Choices {
  features: readonly string[];
  release?: string | undefined;
  namespace?: string | undefined;
}

async function list<T extends KubeObject>(
  client: Client,
  resource: Resource,
  options?: ListOptions,
): Promise<Live<T>[]> {
  const items = await client.list<T>(resource, options);
  return items.map((item) => ({ ...item, apiVersion: apiVersionOf(resource), kind: resource.kind, resource }));
}

export async function takeInventory(client: Client, choices: Choices): Promise<Inventory> {
  const names = (resource: Resource) => list(client, resource, { metadataOnly: true });
  const [deployments, cronJobs, crds, secrets, configMaps, namespaces, serviceAccounts, webhooks] = await Promise.all([
    list<Workload>(client, DEPLOYMENTS),
    list<Workload>(client, CRON_JOBS),
    names(CRDS),
    names(SECRETS),
    names(CONFIG_MAPS),
    names(NAMESPACES),
    names(SERVICE_ACCOUNTS),
    list<Webhooks>(client, WEBHOOKS),
  ]);
  const destination = destinationIn(deployments, choices, sealedHome(deployments, secrets, choices));
  const installers = new Installers(client);
  const everyWorkload = [...deployments, ...cronJobs];
  const all = await Promise.all(
    TOOLS.map(async (tool): Promise<Presence> => {
      const own = await readCrds(client, tool, crds, destination);
      const workloads = everyWorkload.filter((workload) => containerOf(tool, workload, everyWorkload));
      const controllers: Controller[] = [];
      for (const workload of workloads) {
        const container = containerOf(tool, workload, everyWorkload);
        if (container && isController(container))
          controllers.push({
            workload,
            container,
            installer: await installers.of(workload),
            running: await isRunning(client, workload),
          });
      }
      // The account of a backup job can have the chart's label, and an installer that is not the tool's.
      const accounts = serviceAccounts
        .filter(({ metadata }) => tool.chart && metadata.labels?.[NAME_LABEL] === tool.chart)
        .filter((account) => !everyWorkload.some((each) => !workloads.includes(each) && runsAs(each, account)));
      const foreign = own.filter(({ replaced }) => !replaced);
      const traces = [
        ...workloads,
        ...accounts,
        ...foreign.filter(({ handedOver }) => !handedOver).map(({ crd }) => crd),
      ];
      const by = await installersOf(installers, traces);
      return {
        tool,
        controllers,
        workloads,
        hasWebhookServer: workloads.some((each) => containerOf(tool, each, everyWorkload)?.args?.includes("webhook")),
        found: workloads.length + by.length > 0 || foreign.some(({ ours }) => ours),
        installers: by,
        crds: own,
        objects: (await Promise.all(own.map((each) => objectsOf(client, each)))).flat(),
      };
    }),
  );
  const moving = all.filter(({ tool }) => choices.features.includes(tool.feature));
  const staying = all.filter((presence) => presence.found && !moving.includes(presence));
  const installerOf = (object: KubeObject) => installers.of(object);
  const [sealed, external] = ["sealed", "external"].map(
    (feature) => moving.find(({ tool }) => tool.feature === feature)?.controllers[0],
  );
  const [kubeseal, externalRights, admission] = await Promise.all([
    sealed && findAddress(client, sealed.workload),
    external && readRights(client, external),
    client.request({ method: "GET", path: `/apis/${apiVersionOf(WEBHOOKS)}` }),
  ]);
  const hasAdmissionPolicies = admission.body.includes('"validatingadmissionpolicies"');
  const servers = await sdkServers<Live>(client, deployments, [...secrets, ...serviceAccounts]);
  const hasReloader = moving.some(({ tool, found }) => tool.feature === "restart" && found);
  const others = hasReloader
    ? [STATEFUL_SETS, DAEMON_SETS, JOBS].map((resource) => list<Workload>(client, resource))
    : [];
  const restartable = hasReloader ? [everyWorkload, ...(await Promise.all(others))].flat() : [];
  const objects = { restartable, secrets, configMaps, namespaces, serviceAccounts, webhooks, sdkServers: servers };
  return { destination, moving, staying, ...objects, hasAdmissionPolicies, kubeseal, externalRights, installerOf };
}

/**
 * The namespace of Sealed Secrets, where an install can keep kubeseal's address. Its keys show it once its Deployment is
 * gone. With several there is no answer: a tenant's look-alike must not decide where the operator runs.
 */
function sealedHome(deployments: Workload[], secrets: Live[], choices: Choices): string | undefined {
  const tool = TOOLS.find(({ feature }) => feature === "sealed");
  if (!tool || !choices.features.includes(tool.feature)) return undefined;
  const controllers = deployments.filter((deployment) => containerOf(tool, deployment, deployments));
  const keys = secrets.filter(({ metadata }) => SEALING_KEY_LABEL in (metadata.labels ?? {}));
  const homes = new Set((controllers.length > 0 ? controllers : keys).map(({ metadata }) => metadata.namespace));
  return homes.size === 1 ? [...homes][0] : undefined;
}

const runsAs = (workload: Workload, { metadata }: KubeObject): boolean =>
  workload.metadata.namespace === metadata.namespace && podOf(workload).serviceAccountName === metadata.name;

function destinationIn(
  deployments: Workload[],
  { release, namespace }: Choices,
  usualNamespace = "kube-system",
): Destination {
  const installs = deployments
    .filter(({ metadata }) => metadata.labels?.[NAME_LABEL] === "sealwright")
    .map((deployment) => {
      const { labels, namespace: home = "" } = deployment.metadata;
      const flags = flagsOf(podOf(deployment).containers?.[0] ?? {});
      const running = flags.get("features")?.split(",") ?? chosenFeatures([]).map(({ name }) => name);
      return {
        name: labels?.["app.kubernetes.io/instance"] ?? "sealwright",
        namespace: home,
        features: running,
        flags,
      };
    })
    .filter(
      (install) => (release ?? install.name) === install.name && (namespace ?? install.namespace) === install.namespace,
    );
  if (installs.length > 1)
    throw new Error(
      "Sealwright is installed more than once. Choose the one to get the CRDs with --release and --controller-namespace",
    );
  return (
    installs[0] ?? {
      name: release ?? "sealwright",
      namespace: namespace ?? usualNamespace,
      features: [],
      flags: new Map(),
    }
  );
}

async function installersOf(installers: Installers, traces: Live[]): Promise<Installer[]> {
  const found = new Map<string, Installer>();
  for (const object of traces) {
    const installer = await installers.of(object);
    // What an Application was told to leave behind bears its marks for ever.
    const leftBehind = installer?.kind === "Argo CD Application" && isKept(installer, object);
    if (installer && !leftBehind) found.set(installer.id, installer);
  }
  return [...found.values()];
}

async function readCrds(
  client: Client,
  tool: Tool,
  all: KubeObject[],
  destination: Destination,
): Promise<InstalledCrd[]> {
  const definitions = (await features.find(({ name }) => name === tool.feature)?.definitions()) ?? [];
  const reads = all
    .filter(({ metadata }) => tool.crds?.test(metadata.name))
    .map(async ({ metadata }) => {
      const crd = await client.get<Crd>(CRDS, metadata);
      if (!crd) return [];
      const ours = definitions.find(({ resource }) => qualifiedName(resource) === metadata.name);
      const { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace } = metadata.annotations ?? {};
      // The CRDs of release 0.1.0 lack the annotation.
      const description = crd.spec.versions[0]?.schema?.openAPIV3Schema?.description;
      return {
        crd: { ...crd, kind: CRDS.kind, resource: CRDS },
        ours,
        replaced: ours !== undefined && description === (metadata.annotations?.[OUR_SCHEMA] ?? ours.schema.description),
        handedOver: name === destination.name && namespace === destination.namespace,
      };
    });
  return (await Promise.all(reads)).flat();
}

async function objectsOf(client: Client, { crd: { spec }, ours }: InstalledCrd): Promise<Live[]> {
  const served = spec.versions.filter((version) => version.served).map(({ name }) => name);
  const version = served.find((name) => name === ours?.resource.version) ?? served.at(-1);
  const {
    group,
    names: { kind, plural },
    scope,
  } = spec;
  // A GeneratorState is the old controller's own note, and holds a generator's credentials.
  if (!version || kind === "GeneratorState") return [];
  return list(client, { group, version, kind, plural, namespaced: scope === "Namespaced" });
}

/** A Pod goes on writing while it terminates, when its Deployment no longer counts it. */
async function isRunning(client: Client, { kind, metadata, spec, status }: Live<Workload>): Promise<boolean> {
  if (kind === CRON_JOBS.kind) return !spec.suspend || Boolean(status?.active?.length);
  if (spec.replicas !== 0) return true;
  const pods = await client.list<KubeObject & { status?: { phase?: string } }>(PODS, { namespace: metadata.namespace });
  const requirements = requirementsOf(spec.selector ?? {});
  return pods.some(
    (pod) =>
      matchesLabels(requirements, pod.metadata.labels) && !["Succeeded", "Failed"].includes(pod.status?.phase ?? ""),
  );
}

export const presenceOf = ({ moving }: Inventory, feature: Tool["feature"]): Presence | undefined =>
  moving.find(({ tool }) => tool.feature === feature);
