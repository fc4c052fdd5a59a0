import type { KubeObject } from "../../../kube/objects.ts";
import { CREATE_KEYS, createAnnotation, listIn } from "../api/annotations.ts";
import type { RemoteRef } from "../api/external-secret.ts";
import type { Note } from "./note.ts";

/** Whether a rotation may overwrite this entry's value in the store. One that a person put there, such as a user name, it may not. */
export function isRotatable(object: KubeObject, note: Note, secretKey: string, ref: RemoteRef): boolean {
  const { origins = [], made } = note;
  const origin = origins.find(({ key, property }) => key === ref.key && property === (ref.property ?? ""));
  if (createAnnotation(object) !== "true" || !origin || ref.version || ref.metadataPolicy === "Fetch") return false;
  // A record of release 0.1.0 says only that we made one of the values.
  return listIn(object, CREATE_KEYS)?.includes(secretKey) ?? origin.made ?? (made === true && origins.length === 1);
}
