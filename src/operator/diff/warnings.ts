import { Events } from "../../kube/events.ts";
import type { KubeObject, Resource } from "../../kube/objects.ts";

export interface Warning {
  kind: string;
  namespace: string;
  name: string;
  reason: string;
  message: string;
}

/** Keeps the Warning Events of a dry run. A failure's Event is dropped, since the failure itself is listed. */
export class Warnings extends Events {
  readonly all = new Map<string, Warning>();

  override warning(
    { kind }: Resource,
    { metadata: { namespace = "", name } }: KubeObject,
    reason: string,
    message: string,
  ): void {
    const warning = { kind, namespace, name, reason, message };
    this.all.set(JSON.stringify(warning), warning);
  }

  override readonly normal = (): void => undefined;
  override readonly problem = (): void => undefined;
}
