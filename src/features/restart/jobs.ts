import { hash } from "node:crypto";
import { ApiError, hasStatus } from "../../kube/errors.ts";
import { apiVersionOf, type KubeObject } from "../../kube/objects.ts";
import { JOBS, type PodTemplate } from "../../kube/workloads.ts";
import type { Context } from "./context.ts";

interface JobSpec {
  template?: PodTemplate;
  selector?: object;
  manualSelector?: boolean;
  suspend?: boolean;
}

interface Parent extends KubeObject {
  spec: JobSpec & { jobTemplate?: { metadata?: PodTemplate["metadata"]; spec?: JobSpec } };
}

/** Nothing else would ever remove the copies of a Job. */
const KEEP_COPY_SECONDS = 24 * 3600;

const withoutJobIdentity = (labels: Record<string, string> = {}) =>
  Object.fromEntries(
    Object.entries(labels).filter(([name]) => !/^(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/.test(name)),
  );

function copyOf({ selector, manualSelector, suspend, template, ...rest }: JobSpec) {
  const metadata = { ...template?.metadata, labels: withoutJobIdentity(template?.metadata?.labels) };
  return { ttlSecondsAfterFinished: KEEP_COPY_SECONDS, ...rest, template: { ...template, metadata } };
}

/**
 * Starts a run of a CronJob, or a copy of a Job, and resolves with its name. The name follows from `occasion`, so
 * starting it again after a crash finds it there.
 */
export async function startJob({ runtime, cache, workload }: Context, occasion: string): Promise<string> {
  const { resource } = cache;
  const { name: parentName, namespace, uid = "", resourceVersion } = workload.metadata;
  const parent = await runtime.client.get<Parent>(resource, workload.metadata);
  if (parent?.metadata.resourceVersion !== resourceVersion || !parent)
    throw new ApiError(409, "Conflict", "the object has changed.");
  // A Job's name is also a label's value.
  const name = `${parentName.slice(0, 46).replace(/[.-]+$/, "")}-${hash("sha256", occasion).slice(0, 10)}`;
  const { jobTemplate } = parent.spec;
  const metadata = {
    name,
    namespace,
    labels: jobTemplate?.metadata?.labels,
    annotations: jobTemplate && { ...jobTemplate.metadata?.annotations, "cronjob.kubernetes.io/instantiate": "manual" },
    ownerReferences: [
      { apiVersion: apiVersionOf(resource), kind: resource.kind, name: parentName, uid, controller: true },
    ],
  };
  const job = {
    apiVersion: apiVersionOf(JOBS),
    kind: JOBS.kind,
    metadata,
    spec: jobTemplate?.spec ?? copyOf(parent.spec),
  };
  await runtime.client.create(JOBS, job).catch((error: unknown) => {
    if (!hasStatus(error, 409) || error.reason !== "AlreadyExists") throw error;
  });
  return name;
}
