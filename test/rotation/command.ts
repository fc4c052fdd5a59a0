import { expect, test } from "vitest";
import { entry, generated } from "../external/world.ts";
import { workload } from "../restart/workloads.ts";
import { certificateOf, sealedSecret } from "../sealed/sealing.ts";
import { eventually, secretWith } from "../support/index.ts";
import { database, mirroredTo, REVOKING, S } from "./database.ts";

const CREATE = { [`${S}create`]: "true" };

export function rotating(world) {
  async function deploy(namespace, name, options?) {
    await world.cluster.apply(workload(namespace, name, options));
    await eventually(async () =>
      expect((await world.cluster.get("Deployment", namespace, name)).status.readyReplicas).toBe(1),
    );
  }

  test("it shows the store, the Secret, the mirror, each workload and the revocation, and exits 0", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...mirroredTo(other) });
    await secretWith(t.cluster, other, "db", first);
    await Promise.all([deploy(t.ns, "web"), deploy(other, "worker")]);
    const { code, stdout, stderr } = await t.cli("rotate", `${t.ns}/db`);
    expect([code, stderr]).toEqual([0, ""]);
    const done = stdout.split("\n").filter((line) => /^\w+ +done/.test(line));
    expect(done.map((line) => line.split(" ")[0])).toEqual([
      "store",
      "Secret",
      "mirror",
      "workload",
      "workload",
      "revocation",
    ]);
    for (const name of [`${other}/db`, `Deployment ${t.ns}/web`, `Deployment ${other}/worker`, "password, username"])
      expect(done.join()).toContain(name);
    const second = await t.data("db");
    await t.has(second);
    for (const { password } of [first, second]) expect(stdout).not.toContain(password);
  });

  test("it names the workload that holds it up, and exits 1", async () => {
    const t = await database(world);
    const first = await t.declare();
    await deploy(t.ns, "manual", { annotations: {} });
    const { code, stderr } = await t.cli("rotate", `${t.ns}/db`, "--timeout=8s");
    expect(code).toBe(1);
    expect(stderr).toContain(`Deployment ${t.ns}/manual: 1 Pod started before the change`);
    expect(stderr).toContain(`kubectl rollout restart -n ${t.ns} deployment/manual`);
    await t.has(first, await t.data("db"));
    expect((await t.cli("explain", `${t.ns}/db`)).stdout).toContain("1 old credential to revoke");
  });

  test("it does not claim that all have moved to a user who cannot see them", async () => {
    const t = await database(world);
    const first = await t.declare(mirroredTo("elsewhere"));
    await t.serviceAccount("developer");
    const kubectl = (line) => t.cluster.kubectl([...line.split(" "), "-n", t.ns]);
    await kubectl("create role own --verb=get,list,patch --resource=secrets,pods,externalsecrets");
    await kubectl(`create rolebinding own --role=own --serviceaccount=${t.ns}:developer`);
    const kubeconfig = await t.cluster.kubeconfigFor(t.ns, "developer");
    const { code, stderr } = await t.cli("rotate", "db", "--kubeconfig", kubeconfig);
    expect(stderr).toContain("the value was replaced, but you may not list the namespaces that could have a mirror");
    expect(code).toBe(1);
    expect(await t.data("db")).not.toEqual(first);
  });

  test("it names a store that fails, and the Secret keeps its values", async () => {
    const t = await database(world);
    const first = await t.declare();
    await t.policy({ nothing: ["read"] });
    const { code, stderr } = await t.cli("rotate", `${t.ns}/db`, "--timeout=5s");
    expect([code, await t.data("db")]).toEqual([1, first]);
    expect(stderr).toMatch(/permission denied.*\n.*To call it off/);
    await t.has(first);
  });

  test("it rotates a password that is generated only once, by its Secret's name, and only when asked", async () => {
    const t = await database(world);
    await t.generator("Password", "it", { length: 20 });
    const spec = { refreshPolicy: "CreatedOnce", target: { name: "login" }, dataFrom: [generated("Password", "it")] };
    await t.externalSecret("app", spec);
    await t.ready("app");
    const first = await t.data("login");
    expect((await t.cli("rotate", `${t.ns}/login`)).code).toBe(0);
    const second = await t.data("login");
    expect(second.password).not.toBe(first.password);
    await t.patch("Secret", "login", { metadata: { annotations: { [`${S}record`]: null } } });
    await eventually(async () =>
      expect((await t.get("Secret", "login")).metadata.annotations).toHaveProperty([`${S}record`]),
    );
    await t.patch("ExternalSecret", "app", { metadata: { annotations: { [`${S}rotate`]: null } } });
    await t.settled();
    expect(await t.data("login")).toEqual(second);
  });

  test("a created value gets one new version in the store, and a person's value beside it stays", async () => {
    const t = await database(world);
    await t.put("app", { user: "shop", other: "kept" });
    const first = await t.declare(CREATE, {
      dataFrom: undefined,
      data: [entry("user", t.key()), entry("password", t.key())],
    });
    for (const version of [3, 4]) {
      expect(await t.cli("rotate", `${t.ns}/db`, "--timeout=20s")).toMatchObject({
        stderr: "",
        stdout: expect.stringContaining("changed password\n"),
      });
      const { password } = await t.data("db");
      expect(password).not.toBe(first.password);
      expect(await t.stored("app")).toMatchObject({
        data: { user: "shop", other: "kept", password },
        metadata: { version },
      });
    }
    const writes = (await t.audit(`secret/data/${t.key()}`)).filter(({ request }) => request.data?.options);
    // The audit log shows only a digest of each version that was checked.
    expect(new Set(writes.flatMap(({ request }) => request.data.options.cas ?? [])).size).toBe(3);

    await t.put("app", { user: "shop", password: "chosen by a person" });
    await t.refresh("db");
    expect((await t.cli("rotate", `${t.ns}/db`)).stderr).toMatch(
      /no value of it is known to be one that Sealwright created/,
    );
  });

  test("for what it cannot rotate, it says what to run, and writes nothing", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    await t.put("app", { password: "theirs" });
    await t.declare(mirroredTo(other), { dataFrom: undefined, data: [entry("password", t.key())] });
    await t.cluster.apply(sealedSecret(await certificateOf(world.operator), t.ns, "sealed", { a: "1" }));
    await secretWith(t.cluster, other, "db", { password: "theirs" });
    for (const [name, advice] of [
      [`${t.ns}/sealed`, "sealwright set FILE KEY"],
      [`${t.ns}/db`, `sealwright refresh ${t.ns}/db`],
      [`${other}/db`, `sealwright rotate ${t.ns}/db`],
      [`${t.ns}/nothing`, "sealwright status -A"],
    ])
      expect(await t.cli("rotate", name)).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringContaining(advice),
      });
    expect((await t.get("ExternalSecret", "db")).metadata.annotations).not.toHaveProperty([`${S}rotate`]);
  });
}
