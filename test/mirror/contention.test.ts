import { afterAll, beforeAll, expect, test } from "vitest";
import { base64Of, eventually, gone, secretWith, startCluster, startOperator } from "../support/index.ts";
import { autoSource, placeholder, reflector, REFLECTOR, source, warning } from "./mirroring.ts";

const A = { a: "1" };

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  await startOperator(cluster, { args: ["--features=mirror"] });
});
afterAll(() => cluster?.stop());

const namespaces = (count) => Promise.all(Array.from({ length: count }, () => cluster.namespace()));
const apply = (object, flags) => cluster.kubectl(["apply", ...flags, "-f", "-"], { input: JSON.stringify(object) });
const MODES = [[[]], [["--server-side", "--force-conflicts"]]];

test.concurrent.each(MODES)("a placeholder applied %j over an automatic mirror is never deleted", async (flags) => {
  const [home, narrowed, orphaned] = await namespaces(3);
  await cluster.create(autoSource(home, "db", `${narrowed},${orphaned}`, A));
  for (const namespace of [narrowed, orphaned]) {
    await secretWith(cluster, namespace, "db", A);
    await apply(placeholder(namespace, "db", `${home}/db`), flags);
  }
  const isHandMade = (namespace) =>
    eventually(async () => {
      const mirror = await cluster.get("Secret", namespace, "db");
      expect(mirror?.metadata.annotations[`${REFLECTOR}auto-reflects`]).toBe("False");
    });
  await cluster.patch("Secret", home, "db", {
    data: base64Of({ a: "2" }),
    metadata: { annotations: reflector({ "reflection-auto-namespaces": orphaned }) },
  });
  await isHandMade(narrowed);
  for (const namespace of [narrowed, orphaned]) await secretWith(cluster, namespace, "db", { a: "2" });
  await cluster.delete("Secret", home, "db");
  await isHandMade(orphaned);
  for (const namespace of [narrowed, orphaned]) await secretWith(cluster, namespace, "db", { a: "2" });
});

test.concurrent.each(MODES)("an automatic mirror that is applied %j from a backup stays automatic", async (flags) => {
  const [home, tenant] = await namespaces(2);
  await cluster.create(autoSource(home, "db", tenant, A));
  const { metadata } = await secretWith(cluster, tenant, "db", A);
  await apply(placeholder(tenant, "db", `${home}/db`, { annotations: metadata.annotations }), flags);
  await cluster.delete("Secret", home, "db");
  await gone(cluster, "Secret", tenant, "db");
});

test.concurrent.each(["automatic", "hand-made"])(
  "a source is told that another's %s mirror has its name",
  async (how) => {
    const [first, second, tenant] = await namespaces(3);
    await cluster.create(how === "automatic" ? autoSource(first, "db", tenant, A) : source(first, "db", A));
    if (how === "hand-made") await cluster.create(placeholder(tenant, "db", `${first}/db`));
    await secretWith(cluster, tenant, "db", A);
    await eventually(async () =>
      expect(await cluster.events(tenant, "db")).toContainEqual(expect.objectContaining({ reason: "Mirrored" })),
    );
    await cluster.create(autoSource(second, "db", tenant, { b: "2" }));
    await warning(cluster, second, "db", new RegExp(`already exists in namespace "${tenant}"`));
    await secretWith(cluster, tenant, "db", A);
  },
);
