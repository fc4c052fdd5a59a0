import { stringify } from "yaml";
import type { Client } from "../kube/client.ts";
import { keyOf, type KubeObject } from "../kube/objects.ts";
import type { Installer } from "./installers.ts";
import type { Live } from "./inventory.ts";

export const VALUES_FILE = "sealwright-values.yaml";

/** A write that `--apply` may make. */
export interface Action {
  description: string;
  run(client: Client): Promise<unknown>;
}

export interface MigrationStep {
  id:
    | "back-up"
    | "keep"
    | "detach"
    | "diff"
    | "split"
    | "stop"
    | "install"
    | "stop-reloader"
    | "redirect"
    | "clean-up"
    | "hand-over"
    | "remove"
    | "upgrade";
  title: string;
  state: "done" | "due" | "waiting";
  /** What it waits for, why it matters, and what a person must do. Commands and YAML are indented. */
  lines: string[];
  actions: Action[];
}

/** A step is done when nothing is left to do, by a person or by `--apply`. */
export function step(
  id: MigrationStep["id"],
  title: string,
  {
    why = [],
    manual = [],
    actions = [],
    waitsFor = [],
  }: { why?: string[]; manual?: string[]; actions?: Action[]; waitsFor?: string[] },
): MigrationStep {
  if (manual.length + actions.length === 0) return { id, title, state: "done", lines: [], actions };
  if (waitsFor.length === 0) return { id, title, state: "due", lines: [...why, ...manual], actions };
  const lines = [`Wait for ${new Intl.ListFormat("en-GB").format(new Set(waitsFor))}.`, ...why, ...manual];
  return { id, title, state: "waiting", lines, actions };
}

export const dueActions = ({ state, actions }: MigrationStep): Action[] => (state === "due" ? actions : []);

/** A command. It stays one line, whatever names it holds. */
export const code = (text: string): string[] => [`  ${text}`];

export const yamlLines = (yaml: string): string[] => yaml.trimEnd().split("\n").flatMap(code);

export const nameOf = ({ kind = "", metadata }: KubeObject): string => `${kind} ${keyOf(metadata)}`;

/** Names for a sentence. CRDs are many, so they are counted. */
export function namesOf(objects: Live[]): string {
  const crds = objects.filter(({ kind }) => kind === "CustomResourceDefinition");
  if (crds.length < 2) return objects.map(nameOf).join(", ");
  return [`${crds.length} CRDs`, ...objects.filter((object) => !crds.includes(object)).map(nameOf)].join(", ");
}

/** A change of chart values, in the form that the installer's manifest takes. */
export function valuesInGit(installer: Installer, values: object): string[] {
  const spec = installer.kind === "Flux HelmRelease" ? { values } : { source: { helm: { valuesObject: values } } };
  return [`In Git, add to ${installer.id}:`, ...yamlLines(stringify({ spec }))];
}

/** Whether the installer renders a chart, so that it is values that change in Git, and not manifests. */
export const takesValues = ({ kind }: Installer, sample: KubeObject | undefined): boolean =>
  kind === "Flux HelmRelease" ||
  (kind === "Argo CD Application" && sample?.metadata.labels?.["helm.sh/chart"] !== undefined);
