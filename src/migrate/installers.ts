// Who installed an object, and would therefore undo a change to it, or delete it.
import type { Client } from "../kube/client.ts";
import { keyOf, type KubeObject, type Resource } from "../kube/objects.ts";
import { HELM_POLICY, readRelease, recordOf, type Release } from "./helm-release.ts";

export const RELEASE_NAME = "meta.helm.sh/release-name";
export const RELEASE_NAMESPACE = "meta.helm.sh/release-namespace";

export interface Installer {
  /** Its kind and name, as shown. */
  id: string;
  kind: "Helm release" | "Flux HelmRelease" | "Flux Kustomization" | "Argo CD Application";
  namespace?: string | undefined;
  name: string;
  release?: Release | undefined;
}

const KUSTOMIZATIONS: Resource = {
  group: "kustomize.toolkit.fluxcd.io",
  version: "v1",
  kind: "Kustomization",
  plural: "kustomizations",
  namespaced: true,
};

interface Kustomization extends KubeObject {
  status?: { inventory?: { entries?: { id: string }[] } };
}

export const followsGit = (installer: Installer | undefined): installer is Installer =>
  installer !== undefined && installer.kind !== "Helm release";

/** The annotation that stops an installer from deleting an object, with what the object has there already. */
export function keepMark({ kind }: Installer, { metadata }: KubeObject): [name: string, value: string] {
  if (kind === "Flux Kustomization") return ["kustomize.toolkit.fluxcd.io/prune", "disabled"];
  if (kind !== "Argo CD Application") return [HELM_POLICY, "keep"];
  const name = "argocd.argoproj.io/sync-options";
  const others = (metadata.annotations?.[name] ?? "")
    .split(/\s*,\s*/)
    .filter((option) => !/^(Prune=|Delete=|$)/.test(option));
  return [name, [...others, "Prune=false", "Delete=false"].join(",")];
}

export function isKept(installer: Installer, object: KubeObject): boolean {
  const [name, value] = keepMark(installer, object);
  const deciding = installer.release ? recordOf(installer.release, object) : object;
  const present = deciding?.metadata.annotations?.[name]?.split(/\s*,\s*/) ?? [];
  return value.split(",").every((option) => present.includes(option));
}

/** The installers that the object's labels and annotations name, nearest first. */
export function marksOf({ metadata: { labels = {}, annotations = {}, managedFields = [] } }: KubeObject): Installer[] {
  const flux = (group: string) => ({ name: labels[`${group}/name`], namespace: labels[`${group}/namespace`] });
  const helm = { name: annotations[RELEASE_NAME], namespace: annotations[RELEASE_NAMESPACE] };
  const helmRelease = flux("helm.toolkit.fluxcd.io");
  const tracksByLabel = managedFields.some(({ manager }) => manager?.startsWith("argocd-"));
  const application =
    annotations["argocd.argoproj.io/tracking-id"]?.split(":")[0] ??
    labels["argocd.argoproj.io/instance"] ??
    (tracksByLabel ? labels["app.kubernetes.io/instance"] : undefined);
  const marks = [
    helm.name && helmRelease.name
      ? { kind: "Flux HelmRelease" as const, ...helmRelease }
      : { kind: "Helm release" as const, ...helm },
    { kind: "Flux Kustomization" as const, ...flux(KUSTOMIZATIONS.group) },
    { kind: "Argo CD Application" as const, name: application, namespace: undefined },
  ];
  return marks.flatMap(({ kind, name, namespace }) =>
    name ? { id: `${kind} ${keyOf({ namespace, name })}`, kind, name, namespace } : [],
  );
}

/** Finds installers, and reads each release once. */
export class Installers {
  readonly #releases = new Map<string, Promise<Release | undefined>>();

  constructor(private readonly client: Client) {}

  /**
   * Marks stay on an object that its installer has left behind, so they are checked against the installer's own record.
   * Argo CD may run in another cluster, so its marks are all there is to go by.
   */
  async of(object: KubeObject): Promise<Installer | undefined> {
    for (const mark of marksOf(object)) {
      if (mark.kind === "Argo CD Application") return mark;
      if (mark.kind === "Flux Kustomization") {
        if (await this.#lists(mark, object)) return mark;
        continue;
      }
      const { [RELEASE_NAME]: name = "", [RELEASE_NAMESPACE]: namespace = "" } = object.metadata.annotations ?? {};
      const reading = this.#releases.get(keyOf({ namespace, name })) ?? readRelease(this.client, name, namespace);
      this.#releases.set(keyOf({ namespace, name }), reading);
      const release = await reading;
      if (release) return { ...mark, release };
    }
    return undefined;
  }

  async #lists(mark: Installer, { kind = "", metadata: { namespace = "", name } }: KubeObject): Promise<boolean> {
    const kustomization = await this.client.get<Kustomization>(KUSTOMIZATIONS, mark);
    const isIt = ({ id }: { id: string }) => id.startsWith(`${namespace}_${name}_`) && id.endsWith(`_${kind}`);
    return kustomization !== undefined && (kustomization.status?.inventory?.entries?.some(isIt) ?? true);
  }
}

/** Whether the installer would delete the object with itself, but for a mark that keeps it. */
export const holds = (installer: Installer, object: KubeObject): boolean =>
  installer.release
    ? recordOf(installer.release, object) !== undefined
    : marksOf(object).some(({ id }) => id === installer.id);
