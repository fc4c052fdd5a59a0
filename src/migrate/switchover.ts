// The steps that a person takes: stopping and removing the old tools, and installing Sealwright.
import { keyOf } from "../kube/objects.ts";
import { TOOLS } from "../operator/replaced-tools.ts";
import { foreignCrds, untilReplaceable } from "./handover.ts";
import { followsGit, holds, isKept, type Installer } from "./installers.ts";
import type { Destination, Inventory, Presence } from "./inventory.ts";
import { keysOf, namespacesOf } from "./keys.ts";
import { code, nameOf, step, VALUES_FILE, type MigrationStep } from "./step.ts";
import { stopping } from "./stopping.ts";
import type { ChartValues } from "./values.ts";

const helmUpgrade = ({ name, namespace }: Destination, flags: string) =>
  code(`helm upgrade ${name} deploy/chart -n ${namespace} ${flags}`);

export function stop(leaving: Presence[], saveValues: string | undefined): MigrationStep[] {
  if (leaving.length === 0) return [];
  const manual = leaving.flatMap((presence) =>
    presence.controllers.filter(({ running }) => running).flatMap((controller) => stopping(presence, controller)),
  );
  const why = [
    "Secrets stay as they are while no controller runs.",
    ...(saveValues
      ? [
          "The values are read from these controllers, so save them first, unless you have:",
          ...code(`${saveValues} > ${VALUES_FILE}`),
          "Then:",
        ]
      : []),
  ];
  return [step("stop", "Stop the old controllers", { why, manual, waitsFor: leaving.flatMap(untilReplaceable) })];
}

/** Whether Sealwright runs with the values without which it would serve nothing, or fight the old tool. */
export function isInstalled(
  { destination, moving }: Inventory,
  { sealed, encrypted, flags = {} }: ChartValues,
): boolean {
  const needed = {
    "key-namespace": sealed.keyNamespace,
    "encryption-namespace": encrypted.namespace,
    "controller-class": flags["controller-class"],
    "leave-unsupported": flags["leave-unsupported"],
    "also-serve": destination.flags.get("also-serve") === "all" ? undefined : flags["also-serve"],
  };
  return (
    destination.features.length > 0 &&
    moving.every(({ tool, found }) => !found || destination.features.includes(tool.feature)) &&
    Object.entries(needed).every(([name, value]) => value === undefined || destination.flags.get(name) === value)
  );
}

export function install(
  { destination, moving, kubeseal }: Inventory,
  installed: boolean,
  gaps: string[],
  waitsFor: string[],
): MigrationStep {
  const git = moving.flatMap(({ installers }) => installers).find(followsGit);
  const how = git
    ? [`In Git, add deploy/chart as the release ${keyOf(destination)}, with the values below.`]
    : [
        `With the values below in ${VALUES_FILE}, and your image's name added to them:`,
        ...helmUpgrade(
          destination,
          `--install --create-namespace --reuse-values -f ${VALUES_FILE} --set diff.only=false`,
        ),
      ];
  const where = destination.namespace === "kube-system" ? "" : ` --controller-namespace ${destination.namespace}`;
  const reason =
    where && kubeseal?.namespace === destination.namespace
      ? [`It goes in the namespace ${destination.namespace}, so that kubeseal's address stays ${keyOf(kubeseal)}.`]
      : [];
  const only = moving.length < TOOLS.length ? ` --features ${moving.map(({ tool }) => tool.feature).join()}` : "";
  const manual = installed
    ? []
    : [
        ...reason,
        ...how,
        ...gaps,
        "Go on when all is Ready:",
        ...code(`sealwright status -A --exit-code${only}${where}`),
      ];
  return step("install", "Install Sealwright", { manual, waitsFor });
}

export function remove(
  inventory: Inventory,
  leaving: Presence[],
  waitsFor: string[],
  isSafe: boolean,
): MigrationStep[] {
  if (leaving.length === 0) return [];
  const title = "Remove the old tools";
  // Whoever pastes every command of the report must not lose anything by it.
  const withheld = "Removing them now would destroy Secrets or keys. The commands are shown once it is safe.";
  if (!isSafe) return [step("remove", title, { manual: [withheld], waitsFor })];
  const manual = [
    ...leaving.flatMap((presence) =>
      presence.installers.flatMap((installer) => removal(inventory, presence, installer)),
    ),
    ...leaving.flatMap((presence) => byHand(inventory, presence)),
  ];
  const homes = namespacesOf(leaving.flatMap(({ tool }) => keysOf(inventory, tool.feature)));
  const why = homes.map((namespace) => `Never delete the namespace ${namespace}: it holds keys.`);
  return [step("remove", title, { why, manual: [...new Set(manual)], waitsFor })];
}

function removal({ moving, staying }: Inventory, { tool, workloads }: Presence, installer: Installer): string[] {
  const { release, id, name, namespace = "" } = installer;
  if (!release) {
    const declared = [...moving, ...staying]
      .flatMap(({ objects }) => objects)
      .filter((object) => holds(installer, object));
    const spare =
      declared.length > 0 ? ` Leave ${declared.map(nameOf).join(", ")} in Git: it would delete them too.` : "";
    return [`In Git, remove ${tool.title} from ${id}.${spare}`];
  }
  const others = release.objects.filter(
    ({ kind = "", metadata }) =>
      /^(Deployment|StatefulSet|DaemonSet|CronJob)$/.test(kind) &&
      !isKept(installer, { kind, metadata }) &&
      !workloads.some((workload) => workload.metadata.name === metadata.name) &&
      !(kind === "Deployment" && metadata.name.includes(tool.chart ?? tool.title)),
  );
  if (others.length > 0)
    return [`${id} also runs ${others.map(nameOf).join(", ")}. Take ${tool.title} out of its chart, and upgrade it.`];
  return followsGit(installer) ? [`In Git, delete ${id}.`] : code(`helm uninstall ${name} -n ${namespace}`);
}

function byHand({ kubeseal }: Inventory, { tool, workloads, installers }: Presence): string[] {
  const commands = workloads
    .filter((workload) => !installers.some((each) => holds(each, workload)))
    .map(
      ({ kind, metadata: { namespace = "", name } }) =>
        `kubectl delete -n ${namespace} ${kind.toLowerCase()}/${name}${tool.feature === "sealed" ? ` service/${kubeseal?.namespace === namespace ? kubeseal.name : name}` : ""} --ignore-not-found`,
    );
  const warning = `Delete ${tool.title}'s workloads and RBAC by name, never with kubectl delete -f: its manifests may hold CRDs or a Namespace.`;
  return commands.length > 0 ? [warning, ...commands.flatMap(code)] : [];
}

export function upgrade({ destination, moving }: Inventory, leaving: Presence[], waitsFor: string[]): MigrationStep[] {
  if (!leaving.some(({ crds }) => crds.some(({ ours }) => ours))) return [];
  // Argo CD would render the CRDs of a tool that stays, too, and put ours over them.
  const underArgo = moving.some((presence) => presence.found && !leaving.includes(presence))
    ? `Under Argo CD, leave that value false, and apply: sealwright crds --features=${leaving.map(({ tool }) => tool.feature).join()}`
    : "Under Argo CD, set that value in Git.";
  const manual = [
    ...helmUpgrade(destination, "--reuse-values --set crds.install=true"),
    `Under Flux, reconcile its HelmRelease with --force. ${underArgo}`,
  ];
  const why = ["This also makes kubeseal's Service, if the old tool had its name."];
  const due = leaving.some((presence) => foreignCrds(presence).length > 0);
  return [
    step("upgrade", "Upgrade Sealwright's release, which puts its CRDs in place", due ? { why, manual, waitsFor } : {}),
  ];
}
