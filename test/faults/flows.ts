import { expect } from "vitest";
import { placeholder, source } from "../mirror/mirroring.ts";
import { reportsSuccess, subjects } from "../promises/subject.ts";
import { eventually, gone, secretWith, textOf } from "../support/index.ts";
import { createdInVault, generatedOnce, pair, passwordGenerator, plainSecret, pushSecret, TLS } from "./objects.ts";
import type { Rig } from "./rig.ts";

export const NAME = "db";

/** Something that a user sets off and the operator finishes. It concerns the objects called NAME in one namespace. */
export interface Flow {
  name: string;
  /** The kind of the object that has the status. */
  kind?: string;
  arrange?(rig: Rig, namespace: string): Promise<unknown>;
  act(rig: Rig, namespace: string): Promise<unknown>;
  /** Waits for the result that the user wants. Resolves to a random value, if the flow made one. */
  finished(rig: Rig, namespace: string): Promise<unknown>;
}

function flowsOf(subject): Flow[] {
  const { kind } = subject;
  const declare = (wish) => (rig, namespace) => rig.drivers.get(subject).declare(namespace, NAME, wish);
  const holds =
    ({ values }) =>
    async ({ cluster }, namespace) => {
      await secretWith(cluster, namespace, NAME, values);
      await reportsSuccess(cluster, subject, namespace, NAME);
    };
  const [first, second, typed] = [
    { values: { a: "1", b: "2" } },
    { values: { a: "3" } },
    { values: pair(1), type: TLS },
  ];
  const arrange = async (rig, namespace) => {
    await declare(first)(rig, namespace);
    await holds(first)(rig, namespace);
    const metadata = { namespace, name: NAME, labels: { theirs: "kept" } };
    if (kind) await rig.cluster.apply({ apiVersion: "v1", kind: "Secret", metadata }, "labeller");
  };
  const flows = [
    { name: "create", act: declare(first), finished: holds(first) },
    { name: "update", arrange, act: declare(second), finished: holds(second) },
    // A mirror's source cannot change its type without being deleted; "a placeholder's first fill" covers mirrors.
    kind && { name: "recreate", arrange, act: declare(typed), finished: holds(typed) },
    kind && {
      name: "re-adopt",
      arrange,
      async act(rig, namespace) {
        await rig.cluster.delete(kind, namespace, NAME);
        await declare(first)(rig, namespace);
      },
      finished: holds(first),
    },
  ];
  return flows.filter(Boolean).map((flow) => ({ ...flow, kind, name: `${flow.name} (${subject.name})` }));
}

const ready = (kind) => (rig, namespace) => reportsSuccess(rig.cluster, { kind }, namespace, NAME);

const password = (rig, namespace, type = "Opaque") =>
  eventually(async () => {
    const secret = await rig.cluster.get("Secret", namespace, NAME);
    expect(secret?.type).toBe(type);
    await ready("ExternalSecret")(rig, namespace);
    return textOf(secret).password;
  });

const pushed = (value) => async (rig, namespace) => {
  await eventually(async () => expect((await rig.stored(`${namespace}/${NAME}`))?.data).toEqual({ password: value }));
  await ready("PushSecret")(rig, namespace);
};

async function push(rig, namespace) {
  await rig.cluster.apply(plainSecret(namespace, NAME, { password: "one" }));
  await rig.cluster.apply(pushSecret(namespace, NAME));
}

const afterPush = (rig, namespace) => push(rig, namespace).then(() => pushed("one")(rig, namespace));

const generatedBefore = new Map();

export const flows: Flow[] = [
  ...subjects.flatMap(flowsOf),
  {
    name: "a placeholder's first fill",
    arrange: ({ cluster }, namespace) => cluster.apply(source(namespace, "source", pair(1), { type: TLS })),
    act: ({ cluster }, namespace) =>
      cluster.apply(placeholder(namespace, NAME, `${namespace}/source`, { labels: { theirs: "kept" } }), "flux"),
    finished: async ({ cluster }, namespace) => void (await secretWith(cluster, namespace, NAME, pair(1))),
  },
  {
    name: "create in Vault",
    kind: "ExternalSecret",
    act: ({ cluster }, namespace) => cluster.apply(createdInVault(namespace, NAME)),
    finished: password,
  },
  {
    name: "recreate, with a generated value",
    kind: "ExternalSecret",
    async arrange(rig, namespace) {
      await rig.cluster.apply(passwordGenerator(namespace));
      await rig.cluster.apply(generatedOnce(namespace, NAME));
      generatedBefore.set(namespace, await password(rig, namespace));
    },
    act: ({ cluster }, namespace) =>
      cluster.apply(generatedOnce(namespace, NAME, { template: { type: "kubernetes.io/basic-auth" } })),
    async finished(rig, namespace) {
      expect(await password(rig, namespace, "kubernetes.io/basic-auth")).toBe(generatedBefore.get(namespace));
      return generatedBefore.get(namespace);
    },
  },
  { name: "a first push", kind: "PushSecret", act: push, finished: pushed("one") },
  {
    name: "a push of a change",
    kind: "PushSecret",
    arrange: afterPush,
    act: ({ cluster }, namespace) => cluster.apply(plainSecret(namespace, NAME, { password: "two" })),
    finished: pushed("two"),
  },
  {
    name: "the deletion of what was pushed",
    kind: "PushSecret",
    arrange: afterPush,
    act: ({ cluster }, namespace) => cluster.delete("PushSecret", namespace, NAME),
    finished: ({ cluster }, namespace) => gone(cluster, "PushSecret", namespace, NAME),
  },
];
