// What Reloader's annotations and flags mean. `npm run test:peer` runs this file against Reloader itself.
import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { differs, eventually, idle, metric, onPeer, startCluster } from "../support/index.ts";
import { AUTO, fromAll, fromKey, R, ROLLOUT_CRD, scene, source, startRestarter, workload } from "./workloads.ts";

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none", workloads: true });
  await cluster.controlPlane.api.installCrds([ROLLOUT_CRD]);
});
afterAll(() => cluster?.stop());

const mounting = (volume, mounted = true) => ({
  container: { volumeMounts: mounted ? [{ name: "v", mountPath: "/v" }] : [] },
  pod: { volumes: [{ name: "v", ...volume }] },
});
const unused = { container: {} };
const asking = (annotations, more = {}) => ({ annotations, ...more });
const [RELOAD, SEARCH, MATCH] = [`secret.${R}reload`, { [`${R}search`]: "true" }, { [`${R}match`]: "true" }];
const EXCLUDE = `secrets.exclude.${R}reload`;
const onConfigMap = { changes: "ConfigMap", container: { envFrom: [{ configMapRef: { name: "db" } }] } };

/**
 * Plays each case in a namespace of its own: a workload, a Secret and a ConfigMap named "db", and a change of one of
 * those. Then a last workload's restarts show that the controller has seen all of that.
 */
function cases(title, args, table, { barrier = AUTO, labels = undefined } = {}) {
  describe(title, () => {
    const restarted = new Map();
    let controller;
    beforeAll(async () => {
      const played = await Promise.all(
        table.map(async ([name, , options]) => {
          const { changes = "Secret", sourceMetadata = { labels }, namespace = { labels } } = options;
          const ns = await cluster.namespace(namespace);
          const version = (kind, password) => source(kind, ns, "db", { password, user: "app" }, sourceMetadata);
          for (const kind of ["Secret", "ConfigMap"]) await cluster.apply(version(kind, "first"));
          const before = await cluster.apply(workload(ns, "app", { replicas: 0, ...options }));
          return { name, before, change: options.change ?? (() => cluster.apply(version(changes, "second"))), ns };
        }),
      );
      const ns = await cluster.namespace({ labels });
      const both = { envFrom: [{ secretRef: { name: "db" } }, { configMapRef: { name: "db" } }] };
      for (const kind of ["Secret", "ConfigMap"]) await cluster.apply(source(kind, ns, "db", { a: "0" }, { labels }));
      await cluster.apply(workload(ns, "last", { annotations: barrier, container: both, replicas: 0 }));
      controller = await startRestarter(cluster, args);
      let round = 0;
      const catchUp = async () => {
        for (const kind of ["Secret", "ConfigMap"]) {
          const { template } = (await cluster.get("Deployment", ns, "last")).spec;
          // Reloader does not say when it has started to watch, so the change is repeated until it acts.
          await eventually(async () => {
            await cluster.apply(source(kind, ns, "db", { a: String(++round) }, { labels }));
            const changed = async () =>
              !isDeepStrictEqual((await cluster.get("Deployment", ns, "last")).spec.template, template);
            await eventually(changed, { timeout: 3000 });
          });
        }
        if (!onPeer) await idle(controller);
      };
      await catchUp();
      await Promise.all(played.map(({ change, ns: own }) => change(own)));
      await catchUp();
      for (const { name, before, ns: own } of played) {
        const after = await cluster.get(`${before.apiVersion}/${before.kind}`, own, "app");
        const ran = (await cluster.list("batch/v1/Job", own)).some(
          ({ metadata }) => metadata.uid !== before.metadata.uid,
        );
        restarted.set(
          name,
          ran || after.spec.restartAt !== undefined || !isDeepStrictEqual(after.spec.template, before.spec.template),
        );
      }
    });
    afterAll(() => controller?.stop());
    for (const [name, expected, , options = {}] of table)
      test(`${expected ? "restarts" : "leaves alone"}: ${name}`, options, () =>
        expect(restarted.get(name)).toBe(expected),
      );
    test("the restarts are counted", async () => {
      const least = [...restarted.values()].filter(Boolean).length;
      expect(await metric(controller, "reloader_reload_executed_total", 'success="true"')).toBeGreaterThan(least);
      expect(await metric(controller, "reloader_reload_executed_total_by_namespace", 'success="true"')).toBeGreaterThan(
        least,
      );
    });
  });
}

const recreate = async (ns) => {
  await cluster.delete("Secret", ns, "db");
  await cluster.apply(source("Secret", ns, "db", { password: "second" }));
};

// prettier-ignore
cases("with the usual flags", ["--is-Argo-Rollouts=true"], [
  ["auto, with envFrom", true, {}],
  ["auto, with one key", true, { container: fromKey("password") }],
  ["auto, with a mounted volume", true, mounting({ secret: { secretName: "db" } })],
  ["auto, with a projected volume", true, mounting({ projected: { sources: [{ secret: { name: "db" } }] } })],
  ["auto, in an init container", true, { ...unused, pod: { initContainers: [{ name: "init", image: "app", ...fromAll() }] } }],
  ["auto, with a ConfigMap", true, onConfigMap],
  ["auto, with a ConfigMap's volume", true, { changes: "ConfigMap", ...mounting({ configMap: { name: "db" } }) }],
  ["a StatefulSet", true, { kind: "StatefulSet" }],
  ["a DaemonSet", true, { kind: "DaemonSet" }],
  ["a Rollout", true, { kind: "Rollout" }],
  ["a Rollout with the strategy restart", true, asking({ ...AUTO, [`${R}rollout-strategy`]: "restart" }, { kind: "Rollout" })],
  ["no annotation", false, asking({})],
  ["a source that is not used", false, unused],
  ["a ConfigMap with the Secret's name", false, { changes: "ConfigMap" }],
  ["a volume that nothing mounts", false, mounting({ secret: { secretName: "db" } }, false)],
  ["an image pull Secret", false, { ...unused, pod: { imagePullSecrets: [{ name: "db" }] } }],
  ["a change of labels", false, { change: (ns) => cluster.patch("Secret", ns, "db", { metadata: { labels: { a: "b" } } }) }],
  ["a deleted source", false, { change: (ns) => cluster.delete("Secret", ns, "db") }],
  ["auto spelt T", true, asking({ [`${R}auto`]: "T" })],
  ["auto spelt yes", false, asking({ [`${R}auto`]: "yes" })],
  ["auto with a space", false, asking({ [`${R}auto`]: "true " })],
  ["the Secrets' auto", true, asking({ [`secret.${R}auto`]: "true" })],
  ["the ConfigMaps' auto, for a Secret", false, asking({ [`configmap.${R}auto`]: "true" })],
  ["one auto true and one false", true, asking({ [`${R}auto`]: "false", [`secret.${R}auto`]: "true" })],
  ["a list, for a source that is not used", true, asking({ [RELOAD]: "other, db" }, unused)],
  ["the ConfigMaps' list", true, asking({ [`configmap.${R}reload`]: "db" }, { ...unused, changes: "ConfigMap" })],
  ["a list, for a key that is not used", true, asking({ [RELOAD]: "db" }, { container: fromKey("user") })],
  ["a list beside auto: false", true, asking({ [RELOAD]: "db", [`${R}auto`]: "false" })],
  ["a list of other names", false, asking({ [RELOAD]: "d,db2" })],
  ["a pattern", true, asking({ [RELOAD]: "d.*" }, unused)],
  ["a pattern whose anchors are bare", true, asking({ [RELOAD]: "d|x" }, unused)],
  ["a list with a bad entry", true, asking({ [RELOAD]: "(,db" }, unused)],
  ["search and match", true, asking(SEARCH, { sourceMetadata: { annotations: MATCH } })],
  ["search without match", false, asking(SEARCH)],
  ["search and match, for a source that is not used", false, asking(SEARCH, { ...unused, sourceMetadata: { annotations: MATCH } })],
  ["search spelt True", false, asking({ [`${R}search`]: "True" }, { sourceMetadata: { annotations: MATCH } })],
  ["search beside auto, without match", true, asking({ ...SEARCH, ...AUTO })],
  ["an ignored source", false, asking({ [RELOAD]: "db" }, { sourceMetadata: { annotations: { [`${R}ignore`]: "true" } } })],
  ["an excluded source", false, asking({ [RELOAD]: "db", [EXCLUDE]: "other, db" })],
  ["an exclusion that is a pattern", true, asking({ ...AUTO, [EXCLUDE]: "d.*" })],
  ["auto on the template", true, asking({}, { podAnnotations: AUTO })],
  ["auto on the template, under an empty list on the workload", false, asking({ [RELOAD]: "" }, { podAnnotations: AUTO })],
  ["auto on the template, under the ConfigMaps' list", true, asking({ [`configmap.${R}reload`]: "x" }, { podAnnotations: AUTO })],
  ["an exclusion on the template", true, { podAnnotations: { [EXCLUDE]: "db" } }],
  ["a key that is not used", false, { container: fromKey("user") }, differs("restart-unused-key")],
  ["a key that a volume leaves out", false, mounting({ secret: { secretName: "db", items: [{ key: "user", path: "u" }] } }), differs("restart-unused-key")],
  ["a source that is deleted and made again", true, { change: recreate }, differs("restart-states")],
  ["a CronJob with auto", false, { kind: "CronJob" }, differs("restart-jobs")],
]);

const renamed = ["auto", "secret-auto", "secret", "auto-search", "search-match", "ignore"];
// prettier-ignore
cases("with other names for the annotations", renamed.map((name) => `--${name}-annotation=my/${name}`), [
  ["the new auto", true, asking({ "my/auto": "true" })],
  ["the old auto", false, {}],
  ["the new Secrets' auto", true, asking({ "my/secret-auto": "true" })],
  ["the new list", true, asking({ "my/secret": "db" }, unused)],
  ["the new search and match", true, asking({ "my/auto-search": "true" }, { sourceMetadata: { annotations: { "my/search-match": "true" } } })],
  ["the new ignore", false, asking({ "my/auto": "true" }, { sourceMetadata: { annotations: { "my/ignore": "true" } } })],
  ["a Rollout, without its flag", false, asking({ "my/auto": "true" }, { kind: "Rollout" })],
], { barrier: { "my/auto": "true" } });

const labels = { reload: "on" };
const create = (ns) => cluster.apply(source("Secret", ns, "new", { a: "1" }, { labels }));
// prettier-ignore
cases("with selectors", ["--auto-reload-all", "--namespace-selector=reload:on", "--resource-label-selector=reload=*", "--namespaces-to-ignore=ignored", "--reload-on-create=true"], [
  ["no annotation, under --auto-reload-all", true, asking({})],
  ["auto: false, under --auto-reload-all", false, asking({ [`${R}auto`]: "false" })],
  ["a namespace with other labels", false, { namespace: { labels: { reload: "off" } } }],
  ["an ignored namespace", false, { namespace: { name: "ignored", labels } }],
  ["a source without the label", false, { sourceMetadata: {} }],
  ["a new source, under --reload-on-create", true, { container: fromKey("a", "new", { optional: true }), change: create }],
], { labels });

test("a Deployment's Pods are replaced, and an Event names the source", async () => {
  const it = await scene(cluster);
  const controller = await startRestarter(cluster, ["--resources-to-ignore=configmaps"]);
  await it.deploy("web", { replicas: 2 });
  const old = (await it.pods("web")).map(({ metadata }) => metadata.uid);
  let round = 0;
  await eventually(async () => {
    await it.set({ password: `next ${++round}` });
    await eventually(async () => (await it.events("web", "Reloaded")).length > 0, { timeout: 3000 });
  });
  await it.event("web", "Reloaded", /["']db["']/);
  await eventually(async () => {
    const pods = await it.pods("web");
    expect(pods.map(({ metadata, status }) => [old.includes(metadata.uid), status.phase])).toEqual([
      [false, "Running"],
      [false, "Running"],
    ]);
  });
  await controller.stop();
});
