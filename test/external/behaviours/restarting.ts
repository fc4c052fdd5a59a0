import { expect, test } from "vitest";
import { eventually } from "../../support/index.ts";
import { API, conditionOf, entry, generated, serve, type World } from "../world.ts";
import { to } from "./pushing.ts";

export function restarting(world: World) {
  test("a restart writes nothing and reads no store; losing the install's key changes no value", async () => {
    const t = await world.tenant();
    await t.generator("Password", "pw");
    await t.secret("source", { password: "one" });
    const dataFrom = [generated("Password", "pw")];
    const made = { data: [entry("password", t.key())] };
    await t.externalSecret("made", made, { annotations: { create: "true" } });
    await t.externalSecret("periodic", { dataFrom });
    await t.externalSecret("once", {
      dataFrom,
      refreshPolicy: "CreatedOnce",
      target: { template: { data: { url: "pg://{{ .password }}" } } },
    });
    await t.object(API, "ClusterExternalSecret", t.ns, {
      externalSecretName: "child",
      externalSecretSpec: { dataFrom },
      namespaces: [t.ns],
    });
    await t.pushSecret("generated", {
      selector: { generatorRef: { kind: "Password", name: "pw" } },
      data: [to(t.key("generated"), "password")],
    });
    await t.pushSecret("copied", { data: [to(t.key("copied"), "password")] });
    const names = ["made", "periodic", "once", "child"];
    await Promise.all([
      ...names.map((name) => t.ready(name)),
      t.ready("generated", "PushSecret"),
      t.ready("copied", "PushSecret"),
      t.ready("vault", "SecretStore"),
    ]);
    const values = () => Promise.all([...names.map(t.data), t.stored("generated"), t.stored("copied")]);
    const before = await values();

    const reads = async () => (await t.audit(`secret/data/${t.key()}`)).length;
    const writes = async () => (await t.cluster.writes(t.ns)).filter(({ resource }) => resource !== "events").length;
    /** An object has a series once it has had a turn. */
    const restart = async (whileDown?) => {
      await world.operator.stop();
      await whileDown?.();
      await world.operator.restart();
      await eventually(async () => {
        const metrics = await (await fetch(world.operator.metricsUrl)).text();
        for (const name of [...names, "generated", "copied"])
          expect(metrics).toContain(`_reconcile_duration{name="${name}",namespace="${t.ns}"}`);
      });
    };
    const counts = [await reads(), await writes()];
    await restart();
    expect([await reads(), await writes()]).toEqual(counts);

    await restart(() => t.cluster.delete("Secret", "kube-system", "sealwright-record-key"));
    expect(await values()).toEqual(before);
    await t.patch("ExternalSecret", "periodic", { spec: { data: [entry("other", t.key(), "password")] } });
    await t.holds("periodic", { ...before[1], other: before[0].password });
  });

  test("a restart repeats no single push, and hands no property to a refused PushSecret", async () => {
    const t = await world.tenant();
    await t.secret("source", { password: "one", other: "two" });
    await t.pushSecret("once", { refreshInterval: "0s", data: [to(t.key(), "password")] });
    await t.ready("once", "PushSecret");
    await t.put("app", { password: "rotated" });
    await world.operator.stop();
    await t.pushSecret("a-rival", { data: [to(`secret/${t.key()}`, "password", "other")] });
    await world.operator.restart();
    await t.failing("a-rival", /held by PushSecret ".*once"/, "PushSecret");
    await t.settled();
    expect(await t.stored("app")).toMatchObject({ data: { password: "rotated" }, metadata: { version: 2 } });
  });

  test("--leave-unsupported, --store-allowed-servers and --store-timeout", async (context) => {
    const t = await world.tenant();
    const silent = await serve(context, () => undefined);
    const contacts = [];
    const unlisted = await serve(context, (request, response) => response.end(void contacts.push(request.url)));
    const args = [
      "--features=external",
      "--leave-unsupported",
      "--controller-class=sealwright",
      "--also-serve=MFA",
      `--store-allowed-servers=${t.vault.url},${silent}`,
      "--store-timeout=1s",
      `--namespaces=${t.ns}`,
    ];
    await world.operator.restart({ args });
    const finalizers = ["externalsecrets.external-secrets.io/externalsecret-cleanup"];
    const data = [entry("password", t.key())];
    await t.store("ibm", { ibm: { serviceUrl: "https://ibm.invalid", auth: { containerAuth: { profile: "shop" } } } });
    // An upgrade must not take over what release 0.1.0 left alone, unless it is named or given our class.
    await t.store("hook", { webhook: { url: unlisted } });
    await t.store("given", { webhook: { url: unlisted } }, { controller: "sealwright" });
    await t.vaultStore("iam", { auth: { iam: { vaultRole: "shop" } } });
    await t.vaultStore("silent", { server: silent });
    await t.vaultStore("unlisted", { server: unlisted });
    await t.settled();
    for (const name of ["ibm", "hook", "given", "iam", "silent", "unlisted"]) {
      await t.externalSecret(name, { secretStoreRef: { name }, data }, { finalizers, annotations: { create: "true" } });
    }
    await t.externalSecret("github", { dataFrom: [generated("GithubAccessToken", "ci")] });
    await t.pushSecret("ibm", { secretStoreRefs: [{ name: "ibm" }], deletionPolicy: "Delete" });
    await t.externalSecret("named", { dataFrom: [generated("MFA", "absent")] });
    await t.remove("ExternalSecret", "iam");
    await t.failing("named", /MFA "absent"/);
    await t.failing("given", /not in the operator's --store-allowed-servers/);
    await t.failing("silent", /did not answer within 1 s/);
    await t.failing("unlisted", /not in the operator's --store-allowed-servers/);
    expect(contacts).toEqual([]);
    expect((await t.cluster.writes(t.ns)).filter(({ name }) => /^(ibm|hook|iam|github)/.test(name))).toEqual([]);
    expect(conditionOf(await t.get("ExternalSecret", "ibm"))).toBeUndefined();
  });

  test("switches leave PushSecrets and ClusterSecretStores alone, and a ConfigMap needs its own", async () => {
    const t = await world.tenant();
    const off = ["push-secret", "cluster-store", "cluster-external-secret"];
    const args = ["--features=external", "--store-requeue-interval=1s"];
    await world.operator.restart({ args: [...args, ...off.map((name) => `--enable-${name}-reconciler=false`)] });
    await t.put("app", { password: "one" });
    await t.secret("source", { password: "one" });
    const data = [entry("password", t.key())];
    await t.pushSecret("push", { data: [to(t.key("pushed"), "password")] });
    await t.externalSecret("shared", { data, secretStoreRef: await t.clusterStore() });
    const externalSecretSpec = { data, secretStoreRef: { name: "vault" } };
    await t.object(API, "ClusterExternalSecret", t.ns, { externalSecretSpec, namespaces: [t.ns] });
    await t.externalSecret("map", { data, target: { manifest: { apiVersion: "v1", kind: "ConfigMap" } } });
    await t.failing("map", /--unsafe-allow-generic-targets/);
    await t.settled();
    const made = [t.stored("pushed"), t.data("shared"), t.get("ExternalSecret", t.ns), t.get("ConfigMap", "map")];
    expect(await Promise.all(made)).toEqual([undefined, undefined, undefined, undefined]);
    expect(conditionOf(await t.get("ClusterSecretStore", t.ns))?.status).not.toBe("True");

    await t.vaultStore("limited", { auth: await t.limitedTo({ "secret/data/none": ["read"] }) });
    await t.ready("limited", "SecretStore");
    await t.vault.request("POST", "auth/token/revoke", await t.data("limited"));
    await t.failing("limited", /403/, "SecretStore");
  });

  test("a store beside the operator gets no token for the operator's ServiceAccount", async () => {
    const t = await world.tenant();
    await t.serviceAccount("operator");
    await t.cluster.kubectl([
      "create",
      "clusterrolebinding",
      t.ns,
      "--clusterrole=cluster-admin",
      `--serviceaccount=${t.ns}:operator`,
    ]);
    await world.operator.restart({
      kubeconfig: await t.cluster.kubeconfigFor(t.ns, "operator"),
      args: ["--features=external", `--namespaces=${t.ns}`],
      env: { ...world.moto.env, POD_NAMESPACE: t.ns },
    });
    const serviceAccountRef = { name: "operator" };
    await t.vaultStore("login", { auth: { kubernetes: { role: "app", serviceAccountRef } } });
    await t.vaultStore("jwt", { auth: { jwt: { kubernetesServiceAccountToken: { serviceAccountRef } } } });
    await t.store("cluster", { kubernetes: { auth: { serviceAccount: serviceAccountRef } } });
    await t.store("aws", {
      aws: { service: "SecretsManager", region: "eu-west-1", auth: { jwt: { serviceAccountRef } } },
    });
    for (const name of ["login", "jwt", "cluster", "aws"])
      await t.failing(name, /operator's own identity serves only/, "SecretStore");
  });
}
