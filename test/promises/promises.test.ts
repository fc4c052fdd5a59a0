import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  base64Of,
  eventually,
  gone,
  idle,
  isHealthyToFlux,
  metric,
  secretWith,
  startCluster,
  startOperator,
  textOf,
  onBothCrds,
} from "../support/index.ts";
import { features, reportsFailure, reportsSuccess, servingAll, subjects } from "./subject.ts";

const TLS = { values: { "tls.crt": "c", "tls.key": "k" }, type: "kubernetes.io/tls" };
const RECREATE = "sealwright.dev/recreate";
const PAUSED = "sealwright.dev/paused";
const MARKER = `marker${randomBytes(9).toString("hex")}`;

onBothCrds((crds) => {
  let cluster, operator;
  const drivers = new Map();
  beforeAll(async () => {
    cluster = await startCluster({ crds, features, vault: true });
    operator = await startOperator(cluster, servingAll({ args: ["--log-level=debug"] }));
    for (const subject of subjects) drivers.set(subject, await subject.prepare(cluster, operator, cluster.vault.url));
  });
  afterAll(() => cluster?.stop());

  /** A namespace of its own, with the verbs of one feature bound to the Secret "db" in it. */
  async function stage(subject) {
    const namespace = await cluster.namespace();
    const driver = drivers.get(subject);
    const holds = (values) => secretWith(cluster, namespace, "db", values);
    const succeeds = () => reportsSuccess(cluster, subject, namespace, "db");
    const declare = (wish) => driver.declare(namespace, "db", wish);
    return {
      namespace,
      holds,
      succeeds,
      declare,
      spoil: () => driver.spoil(namespace, "db", MARKER),
      fails: (message = subject.spoilt) => reportsFailure(cluster, subject, namespace, "db", message),
      read: () => cluster.get("Secret", namespace, "db"),
      edit: (patch, manager) => cluster.patch("Secret", namespace, "db", patch, manager),
      plant: (metadata) =>
        cluster.create({
          apiVersion: "v1",
          kind: "Secret",
          metadata: { namespace, name: "db", ...metadata },
          data: base64Of({ theirs: MARKER }),
        }),
      async settle(wish = { values: { a: "1" } }) {
        await declare(wish);
        await holds(wish.values);
        await succeeds();
        return holds(wish.values);
      },
    };
  }

  const promise = (name, body, applies = () => true) =>
    test.concurrent.each(subjects.filter(applies))(`${name}: $name`, async (subject) =>
      body(await stage(subject), subject),
    );

  promise("1. a refused write is retried far more than five times, and succeeds once the obstacle goes", async (it) => {
    const quota = {
      apiVersion: "v1",
      kind: "ResourceQuota",
      metadata: { namespace: it.namespace, name: "none" },
      spec: { hard: { secrets: "0" } },
    };
    await cluster.create(quota);
    await cluster.patch("ResourceQuota", it.namespace, "none/status", {
      status: { hard: { secrets: "0" }, used: { secrets: "0" } },
    });
    await eventually(() =>
      expect(it.plant({ name: "probe" }).then(() => cluster.delete("Secret", it.namespace, "probe"))).rejects.toThrow(
        /quota/,
      ),
    );
    await it.declare({ values: { a: MARKER } });
    await it.fails(/ResourceQuota/);
    await eventually(async () => (await cluster.writes(it.namespace)).filter(({ code }) => code === 403).length >= 6);
    await cluster.delete("ResourceQuota", it.namespace, "none");
    await it.holds({ a: MARKER });
    await it.succeeds();
  });

  promise("2. a failure leaves the last good data whole, and a cure is picked up", async (it) => {
    const { metadata } = await it.settle({ values: { a: "1", b: "2" } });
    await it.spoil();
    await it.fails();
    expect((await it.holds({ a: "1", b: "2" })).metadata.uid).toBe(metadata.uid);
    await it.settle({ values: { a: "3" } });
  });

  promise(
    "3. a stranger's Secret is left alone until it is handed over or removed",
    async (it, { optIn }) => {
      const stranger = await it.plant();
      await it.declare({ values: { a: "1" } });
      await it.fails(optIn ? /kubectl annotate/ : /already exists/);
      expect(await it.read()).toEqual(stranger);
      await (optIn ? it.edit({ metadata: { annotations: optIn } }) : cluster.delete("Secret", it.namespace, "db"));
      await it.holds({ a: "1" });
    },
    ({ optIn }) => optIn !== "always",
  );

  promise(
    "3. a Secret that another controller holds is refused, and the holder is named",
    async (it, { optIn }) => {
      const {
        metadata: { uid },
      } = await cluster.create({
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { namespace: it.namespace, name: "boss" },
      });
      const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "boss", uid, controller: true }];
      const held = await it.plant({ ownerReferences, annotations: optIn === "always" ? {} : optIn });
      await it.declare({ values: { a: "1" } });
      await it.fails(/ConfigMap\/boss holds it/);
      expect(await it.read()).toEqual(held);
    },
    ({ kind }) => kind,
  );

  promise("3. of two features that want one Secret, the second is refused", async (it, subject) => {
    const before = await it.settle();
    const rival =
      subjects.find((other) => other !== subject && other.optIn === "always") ??
      subjects.find((other) => other !== subject);
    await drivers.get(rival).declare(it.namespace, "db", { values: { b: "2" } });
    await reportsFailure(cluster, rival, it.namespace, "db", /already exists/);
    expect(await it.read()).toEqual(before);
  });

  promise("4. a deleted or edited Secret is put back", async (it) => {
    await it.settle({ values: { a: "1", b: "2" } });
    await it.edit({ data: { a: btoa("edited"), b: null } });
    await it.holds({ a: "1", b: "2" });
    await cluster.delete("Secret", it.namespace, "db");
    await it.holds({ a: "1", b: "2" });
  });

  promise("4. only what we wrote is removed", async (it, { removesForeignKeys }) => {
    await it.settle({ values: { a: "1", b: "2" } });
    await it.edit({
      data: base64Of({ theirs: "t" }),
      metadata: { labels: { theirs: "l" }, annotations: { theirs: "a" } },
    });
    await it.declare({ values: { a: "3" } });
    const { metadata } = await it.holds(removesForeignKeys ? { a: "3" } : { a: "3", theirs: "t" });
    expect(metadata).toMatchObject({ labels: { theirs: "l" }, annotations: { theirs: "a" } });
  });

  promise("4. a writer that keeps undoing ours is named, and we slow down without giving up", async (it) => {
    await it.settle();
    for (let round = 0; round < 6; round++) {
      await it.holds({ a: "1" });
      await it.edit({ data: base64Of({ a: MARKER }) }, "meddler");
    }
    await it.fails(/"meddler" keeps changing/);
    await it.holds({ a: "1" });
    await it.succeeds();
  });

  promise("4. paused on the Secret stops writes, until it is removed", async (it) => {
    await it.settle();
    const paused = await it.edit({ data: base64Of({ a: "mine" }), metadata: { annotations: { [PAUSED]: "true" } } });
    await it.fails(/paused/);
    expect(await it.read()).toEqual(paused);
    await it.edit({ metadata: { annotations: { [PAUSED]: null } } });
    await it.holds({ a: "1" });
  });

  promise("4. paused on the object that it comes from does too", async (it) => {
    const before = await it.settle();
    await it.declare({ values: { a: "2" }, annotations: { [PAUSED]: "true" } });
    await it.fails(/paused/);
    expect(await it.read()).toEqual(before);
    await it.settle({ values: { a: "2" } });
  });

  promise("5. a change of type recreates the Secret, with others' metadata and field ownership", async (it) => {
    const before = await it.settle();
    const theirs = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: it.namespace, name: "db", labels: { theirs: "l" } },
    };
    await cluster.apply(theirs, "labeller");
    await it.settle(TLS);
    await eventually(async () => {
      const { type, metadata } = await it.read();
      expect([type, metadata.labels.theirs, metadata.uid === before.metadata.uid]).toEqual([TLS.type, "l", false]);
      const owners = metadata.managedFields.filter(
        ({ fieldsV1 }) => fieldsV1["f:metadata"]?.["f:labels"]?.["f:theirs"],
      );
      expect(owners).toMatchObject([{ manager: "labeller", operation: "Apply" }]);
    });
  });

  promise("5. recreate: never refuses", async (it, { copiesDataDespiteType }) => {
    const { metadata } = await it.settle();
    await it.declare({ ...TLS, annotations: { [RECREATE]: "never" } });
    await it.fails(/is "never"/);
    expect(await it.holds(copiesDataDespiteType ? TLS.values : { a: "1" })).toMatchObject({
      type: "Opaque",
      metadata: { uid: metadata.uid },
    });
  });

  promise("5. an immutable Secret is refused with the reason, and recreated with always", async (it) => {
    await it.settle();
    await it.edit({ immutable: true });
    await it.declare({ values: { a: "2" } });
    await it.fails(/the target Secret is immutable/);
    await it.holds({ a: "1" });
    expect((await it.settle({ values: { a: "2" }, annotations: { [RECREATE]: "always" } })).immutable).toBe(true);
  });

  promise("5. a Secret with finalizers is never recreated", async (it) => {
    await it.settle();
    await it.edit({ metadata: { finalizers: ["example.com/hold"] } });
    await it.declare({ ...TLS, annotations: { [RECREATE]: "always" } });
    await it.fails(/finalizers/);
    expect((await it.read()).metadata.deletionTimestamp).toBeUndefined();
  });

  promise(
    "5. nothing is deleted when the replacement would be rejected",
    async (it) => {
      const before = await it.settle();
      await it.declare({
        values: { ".dockerconfigjson": `${MARKER} is no JSON` },
        type: "kubernetes.io/dockerconfigjson",
      });
      await it.fails(/dockerconfigjson\] is invalid/);
      expect(await it.read()).toEqual(before);
    },
    ({ kind }) => kind,
  );

  promise(
    "6. a status that someone spoils is put right, with real times and no Stalled",
    async (it, { kind }) => {
      await it.settle();
      await cluster.patch(kind, it.namespace, "db/status", { status: null });
      const { status } = await it.succeeds();
      for (const { type, lastTransitionTime } of status.conditions ?? []) {
        expect(type).not.toBe("Stalled");
        expect(Math.abs(Date.now() - Date.parse(lastTransitionTime))).toBeLessThan(600_000);
      }
      if (crds === "ours")
        expect(status).toMatchObject({
          observedGeneration: 1,
          conditions: expect.arrayContaining([expect.objectContaining({ type: "Ready" })]),
        });
    },
    ({ kind }) => kind,
  );

  promise(
    "3. adopting a Secret names the keys that it removes",
    async (it, { optIn }) => {
      await it.plant({ annotations: optIn === "always" ? {} : optIn });
      await it.settle();
      await eventually(async () =>
        expect(await cluster.events(it.namespace, "db")).toContainEqual(
          expect.objectContaining({
            type: "Warning",
            reason: "KeysRemoved",
            message: expect.stringMatching(/: theirs$/),
          }),
        ),
      );
    },
    ({ kind }) => kind,
  );

  promise("2. a Secret without an owner gets no deployer's marks from the object that it comes from", async (it) => {
    const annotations = { "argocd.argoproj.io/tracking-id": "shop", "sealwright.dev/mirror-annotations": "*" };
    const { metadata } = await it.settle({ values: { a: "1" }, annotations });
    expect(metadata.ownerReferences !== undefined || !("argocd.argoproj.io/tracking-id" in metadata.annotations)).toBe(
      true,
    );
  });

  promise("no credential is minted", async (it) => {
    await it.declare({ values: { "token-secret": MARKER }, type: "bootstrap.kubernetes.io/token" });
    await it.fails(/--allow-token-secrets/);
    expect(await it.read()).toBeUndefined();
  });

  promise("9. a broken object does not hold up its neighbour", async (it, subject) => {
    await it.settle();
    await it.spoil();
    await it.fails();
    await drivers.get(subject).declare(it.namespace, "neighbour", { values: { b: "2" } });
    await secretWith(cluster, it.namespace, "neighbour", { b: "2" });
  });

  test("3. a Secret survives when its owner is replaced before the garbage collector runs", async () => {
    const owned = subjects.filter(({ kind }) => kind);
    const stages = await Promise.all(owned.map(stage));
    const before = await Promise.all(stages.map((it) => it.settle()));
    const witness = await stage(owned[0]);
    await witness.settle();
    cluster.collector.hold();
    try {
      for (const [index, it] of stages.entries()) {
        await cluster.delete(owned[index].kind, it.namespace, "db");
        await it.declare({ values: { a: "1" } });
        const { metadata } = await it.succeeds();
        expect((await it.read()).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]);
      }
      await cluster.delete(owned[0].kind, witness.namespace, "db");
    } finally {
      cluster.collector.release();
    }
    // The witness was orphaned last, so the collector has been past the others by the time that it goes.
    await gone(cluster, "Secret", witness.namespace, "db");
    for (const [index, it] of stages.entries()) expect((await it.read()).metadata.uid).toBe(before[index].metadata.uid);
  });

  test("7. a restart writes nothing, and still mends what changed meanwhile", async () => {
    const stages = await Promise.all(subjects.map(stage));
    const edited = await Promise.all(subjects.map(stage));
    await Promise.all([...stages, ...edited].map((it) => it.settle()));
    await idle(operator);
    await operator.stop();
    const writesTo = async () => (await Promise.all(stages.map((it) => cluster.writes(it.namespace)))).flat();
    const before = await writesTo();
    await Promise.all(edited.map((it) => it.edit({ data: base64Of({ a: "edited" }) })));
    await operator.restart();
    await Promise.all(edited.map((it) => it.holds({ a: "1" })));
    await idle(operator);
    expect(await writesTo()).toEqual(before);
    expect(await metric(operator, "sealwright_objects", 'state="ready"')).toBeGreaterThan(stages.length);
    for (const it of stages) expect(textOf(await it.read())).toEqual({ a: "1" });
  });

  test.runIf(crds === "ours")("6. an object that no controller has seen is not healthy to Flux", async () => {
    const owned = subjects.filter(({ kind }) => kind);
    const stages = await Promise.all(owned.map(stage));
    await operator.stop();
    try {
      for (const it of stages) expect(isHealthyToFlux(await it.declare({ values: { a: "1" } }))).toBe(false);
    } finally {
      await operator.restart();
    }
    for (const it of stages) expect(isHealthyToFlux(await it.succeeds())).toBe(true);
  });

  test("8. the value sent through all these failures is in no log, Event, status, annotation or metric", async () => {
    const statuses = await Promise.all(
      subjects
        .filter(({ kind }) => kind)
        .map(async ({ kind }) => (await cluster.list(kind)).map(({ status }) => status)),
    );
    const secrets = await cluster.list("Secret");
    expect(JSON.stringify(secrets)).toContain(btoa(MARKER));
    const said = JSON.stringify([
      operator.logs(),
      await cluster.list("v1/Event"),
      statuses,
      secrets.map(({ metadata }) => metadata),
      await (await fetch(operator.metricsUrl)).text(),
    ]);
    for (const form of [MARKER, btoa(MARKER), Buffer.from(MARKER).toString("hex")])
      expect(said.includes(form), form).toBe(false);
    expect(operator.logs().match(/.*internal error.*/g)).toBeNull();
  });
});
