import fc from "fast-check";
import { expect, test } from "vitest";
import { Guard } from "./guard.ts";
import { decide } from "./request.ts";
import { plan, planDeletion } from "./plan.ts";
import { readRecord, RECORD } from "./record.ts";
import { decodeTarget, encodeTarget } from "./target.ts";

const SEEDED = { seed: 7, numRuns: 400 };
const target = { kind: "Secret", namespace: "prod", name: "db" };
const resource = { group: "bitnami.com", version: "v1alpha1", kind: "SealedSecret" };
const context = {
  guard: new Guard({ namespace: "home", serviceAccount: "operator", protectedSecrets: ["cloud"] }),
  recreate: "auto",
  otherWriters: new Map(),
};
const SOLE = { hold: "sole", own: true, create: true, adopt: false };
const MERGE = { hold: "merge", own: false, create: true, adopt: true };

const bytes = (values) => new Map(Object.entries(values).map(([key, value]) => [key, Buffer.from(value)]));
const secret = (values, metadata = {}) => ({
  ...decodeTarget("Secret", { metadata: { ...target, ...metadata } }),
  data: bytes(values),
});
const desire = (content, claim = SOLE, name = "db", uid = "1") => ({
  writer: `SealedSecret/${name}`,
  origin: { resource, object: { metadata: { name, uid } } },
  claim,
  content,
  signature: { inputs: "i", mac: "m" },
});
/** As the API server would return it. */
const stored = ({ next }) => decodeTarget("Secret", JSON.parse(JSON.stringify(encodeTarget(next))));
const withOtherWriters = (live, writer) => ({
  ...context,
  otherWriters: new Map([...readRecord(live.metadata)].filter(([name]) => name !== writer)),
});

const keys = (...names) =>
  fc
    .array(fc.tuple(fc.constantFrom(...names), fc.uint8Array({ maxLength: 4 }).map(Buffer.from)))
    .map((pairs) => new Map(pairs));
const strings = fc
  .array(fc.tuple(fc.constantFrom("x", "y", "constructor"), fc.constantFrom("", "1")))
  .map(Object.fromEntries);
const content = fc.record({
  data: keys("a", "b", "__proto__"),
  labels: strings,
  annotations: strings,
  type: fc.constantFrom(undefined, "Opaque", "example/t"),
});

test("whatever came before, one step reaches the desired content, keeps what is foreign, and the next does nothing", () => {
  fc.assert(
    fc.property(fc.array(content, { minLength: 1 }), keys("foreign"), (history, foreign) => {
      let live = stored(plan(target, desire({ data: new Map() }), undefined, context));
      live = { ...live, data: foreign, metadata: { ...live.metadata, labels: { foreign: "1" } } };
      for (const wanted of history) {
        const step = plan(target, desire(wanted), live, context);
        expect(step.action === "recreate").toBe((wanted.type ?? live.type) !== live.type);
        if (step.action !== "nothing") live = stored(step);
        expect(live.data).toEqual(new Map([...foreign, ...wanted.data]));
        expect(Object.entries(live.metadata.labels).sort()).toEqual(
          Object.entries({ foreign: "1", ...wanted.labels }).sort(),
        );
        expect(plan(target, desire(wanted), live, context)).toEqual({ action: "nothing" });
      }
    }),
    SEEDED,
  );
});

test("a stranger's Secret is never written or deleted without the opt-in", () => {
  fc.assert(
    fc.property(content, keys("a"), fc.constantFrom("auto", "always"), fc.string(), (wanted, data, recreate, junk) => {
      const live = { ...secret({}, { annotations: { [RECORD]: junk } }), data };
      expect(plan(target, desire(wanted), live, { ...context, recreate })).toMatchObject({
        action: "refuse",
        problem: { reason: "NotManaged" },
      });
      expect(planDeletion(desire(wanted), live, context)).toEqual({ action: "nothing" });
    }),
    SEEDED,
  );
});

test("two writers that merge coexist if their keys differ; otherwise the second is refused; they never fight", () => {
  fc.assert(
    fc.property(keys("a", "b"), keys("b", "c"), (first, second) => {
      const [one, two] = [desire({ data: first }, MERGE, "one"), desire({ data: second }, MERGE, "two")];
      const live = stored(plan(target, one, undefined, context));
      const step = plan(target, two, live, withOtherWriters(live, two.writer));
      if (first.has("b") && second.has("b"))
        return void expect(step.problem.message).toContain("held by SealedSecret/one");
      const shared = stored(step);
      expect(shared.data).toEqual(new Map([...first, ...second]));
      for (const each of [one, two])
        expect(plan(target, each, shared, withOtherWriters(shared, each.writer)).action).toBe("nothing");
    }),
    SEEDED,
  );
});

test("an owner reference with an old UID is ours, and is pointed at the new one", () => {
  const ownerReferences = [
    { apiVersion: "bitnami.com/v1alpha1", kind: "SealedSecret", name: "db", uid: "old", controller: true },
  ];
  const step = plan(
    target,
    desire({ data: bytes({ a: "1" }) }, SOLE, "db", "new"),
    secret({ stale: "x" }, { ownerReferences }),
    context,
  );
  expect(step).toMatchObject({
    action: "update",
    next: { data: bytes({ a: "1" }), metadata: { ownerReferences: [{ uid: "new" }] } },
  });
});

test.each([
  ["auto", SOLE, undefined, "recreate"],
  ["auto", MERGE, undefined, "refuse"],
  ["always", MERGE, undefined, "recreate"],
  ["never", SOLE, undefined, "refuse"],
  ["never", SOLE, "always", "recreate"],
  ["always", SOLE, "nevr", "refuse"],
])("a type change with --recreate=%s, %j and the annotation %s: %s", (recreate, claim, annotation, action) => {
  const live = stored(plan(target, desire({ data: new Map() }, claim), undefined, context));
  if (annotation) live.metadata.annotations["sealwright.dev/recreate"] = annotation;
  expect(
    plan(target, desire({ data: new Map(), type: "example/t" }, claim), live, { ...context, recreate }).action,
  ).toBe(action);
});

test.each([
  [{ namespace: "any", name: "k", labels: { "sealedsecrets.bitnami.com/sealed-secrets-key": "retired" } }, true],
  [{ namespace: "home", name: "sealwright-record-key" }, true],
  [{ namespace: "home", name: "cloud" }, true],
  [{ namespace: "home", name: "t", annotations: { "kubernetes.io/service-account.name": "operator" } }, true],
  [{ namespace: "home", name: "t", annotations: { "kubernetes.io/service-account.name": "other" } }, false],
  [{ namespace: "tenant", name: "cloud" }, false],
])("%j is key material: %s", (metadata, result) => {
  expect(context.guard.isKeyMaterial(metadata)).toBe(result);
});

test("a record saves the work only for the same inputs, content, place and key", async () => {
  const resolves = async (live, { inputs = "1", key = "key", namespace = "prod" } = {}) => {
    let called = false;
    const resolve = async () => ((called = true), { data: bytes({ a: "1" }), labels: { l: "1" } });
    const request = { ...desire(), target: { ...target, namespace }, claim: () => SOLE, inputs, resolve };
    const decision = await decide(request, live, context, { get: async () => Buffer.from(key) });
    return live ? called : stored(decision.plan);
  };
  const live = await resolves(undefined);
  expect(await resolves(live)).toBe(false);
  expect(await resolves({ ...live, data: bytes({ a: "1", foreign: "f" }) })).toBe(false);
  for (const change of [{ inputs: "2" }, { key: "other" }, { namespace: "other" }])
    expect(await resolves(live, change)).toBe(true);
  expect(await resolves({ ...live, data: bytes({ a: "2" }) })).toBe(true);
  expect(await resolves({ ...live, metadata: { ...live.metadata, labels: {} } })).toBe(true);
});

const installKey = { get: async () => Buffer.from("key") };
const requestOf = (name, claim, content, inputs = "1") => ({
  ...desire(content, claim, name),
  target,
  claim: () => claim,
  inputs,
  resolve: async () => content,
});

test("writers that merge and disagree on labels or annotations are not refused, and come to rest", async () => {
  const metadata = fc.record({ labels: strings, annotations: strings });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.constantFrom("one", "two"), metadata), { minLength: 2 }), async (edits) => {
      const requests = new Map();
      let live = secret({});
      const step = async (request) => {
        const { plan } = await decide(request, live, withOtherWriters(live, request.writer), installKey);
        expect(plan.action).not.toBe("refuse");
        if (plan.action !== "nothing") live = stored(plan);
        return plan.action;
      };
      for (const [index, [name, wanted]] of edits.entries()) {
        requests.set(name, requestOf(name, MERGE, { data: bytes({ [name]: "1" }), ...wanted }, String(index)));
        await step(requests.get(name));
        for (const request of requests.values()) expect(await step(request)).toBe("nothing");
      }
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test("tracking marks that were copied earlier are removed without a fetch, unless the target's deployer set them too", async () => {
  const labels = { "app.kubernetes.io/instance": "a", "app.kubernetes.io/managed-by": "Helm", team: "a" };
  const before = requestOf("db", MERGE, { data: bytes({ a: "1" }), labels });
  const live = stored((await decide(before, undefined, context, installKey)).plan);
  const fieldsV1 = { "f:metadata": { "f:labels": { "f:app.kubernetes.io/managed-by": {} } } };
  live.metadata.managedFields = [{ manager: "helm", fieldsV1 }];
  const after = { ...before, claim: () => ({ ...MERGE, copiesMetadata: true }), resolve: () => expect.unreachable() };
  const { plan } = await decide(after, live, context, installKey);
  expect(plan.next.metadata.labels).toEqual({ "app.kubernetes.io/managed-by": "Helm", team: "a" });
});
