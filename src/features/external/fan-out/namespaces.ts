import type { Runtime } from "../../../converge/runtime.ts";
import { NAMESPACES, type KubeObject } from "../../../kube/objects.ts";
import { NAMESPACE_FINALIZER_PREFIX, setFinalizer } from "../finalizers.ts";

const blockerOf = (namespace: KubeObject | undefined) =>
  namespace?.metadata.deletionTimestamp &&
  namespace.metadata.finalizers?.find((name) => name.startsWith(NAMESPACE_FINALIZER_PREFIX));

/** External Secrets Operator leaves finalizers on Namespaces, which would keep them from ever being deleted. */
export function releaseNamespaces(runtime: Runtime): void {
  const namespaces = runtime.metadata(NAMESPACES);
  const controller = runtime.control({
    kind: "Namespace",
    async reconcile(job) {
      const namespace = namespaces.get(job);
      const blocker = blockerOf(namespace);
      // Removing one finalizer changes the Namespace, which queues it again for the next.
      if (namespace && blocker) await setFinalizer(runtime, namespaces, namespace, blocker, false);
      return { state: "gone" };
    },
  });
  namespaces.onChange(({ key, next }) => {
    if (blockerOf(next)) controller.enqueue(key);
  });
}
