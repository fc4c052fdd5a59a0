// The Secret that gives the operator its identities can have any name, so it is known by what it holds.
import type { Runtime } from "../../../converge/runtime.ts";
import { SECRETS, type DataObject } from "../../../kube/objects.ts";
import { IDENTITY } from "./identities.ts";

interface Inspected extends DataObject {
  holdsIdentity?: boolean;
}

/** Zero bytes are dropped, since an identity is also loaded from the UTF-16 that PowerShell saves. */
function inspected({ metadata: { namespace, name, uid, resourceVersion }, data = {} }: Inspected): Inspected {
  const holdsIdentity = Object.values<string | null>(data).some(
    (value) =>
      Buffer.from(value ?? "", "base64")
        .toString("latin1")
        .replaceAll("\0", "")
        .search(IDENTITY) >= 0,
  );
  return { metadata: { namespace, name, uid, resourceVersion }, holdsIdentity };
}

/** A Pod mounts Secrets of its own namespace only. Each one there that holds an age identity becomes key material. */
export function guardIdentities(runtime: Runtime): void {
  const secrets = runtime.watch<Inspected>(SECRETS, {
    namespaces: [runtime.namespace],
    fieldSelector: "type!=helm.sh/release.v1",
    slim: inspected,
  });
  runtime.guard.protect((secret) => secrets.get(secret)?.holdsIdentity === true);
}
