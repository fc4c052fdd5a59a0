// Vault's gcp method calls Google. Its jwt method takes the same request, and checks the signature and claims here.
import { expect, test } from "vitest";
import { entry, generated } from "../world.ts";
import { EMAIL, PUBLIC_KEY } from "./google.ts";

export function vaultLogins(setUp, { key, loginFor }) {
  test("Vault's gcp method is given a JWT of a key, of a workload identity, or of the operator's instance", async () => {
    const t = await setUp();
    await t.put("app", { password: "one" });
    await t.secret("google", { key: JSON.stringify(key) });
    await t.serviceAccount("bound", { "iam.gke.io/gcp-service-account": EMAIL });
    await t.serviceAccount("plain");
    await t.vault.request("POST", `sys/auth/${t.ns}`, { type: "jwt" });
    await t.vault.request("POST", `auth/${t.ns}/config`, { jwt_validation_pubkeys: [PUBLIC_KEY] });
    const policies = [await t.policy({ [`secret/data/${t.ns}/*`]: ["read"] })];
    for (const [role, subject, audience] of [
      ["account", EMAIL, "vault/account"],
      ["instance", "instance", `${t.vault.url}/vault/instance`],
    ]) {
      const binding = { role_type: "jwt", user_claim: "sub", bound_subject: subject, bound_audiences: [audience] };
      // The jwt method takes a token with no start to begin this long before its end.
      await t.vault.request("POST", `auth/${t.ns}/role/${role}`, { ...binding, policies, not_before_leeway: 900 });
    }
    const provider = (role, more = {}) => t.vaultProvider({ auth: { gcp: { path: t.ns, role, ...more } } });
    const asAccount = (name) => provider("account", { workloadIdentity: { serviceAccountRef: { name } } });

    const withKey = provider("account", { secretRef: { secretAccessKeySecretRef: { name: "google", key: "key" } } });
    await t.generator("VaultDynamicSecret", "key", { provider: withKey.vault, path: `secret/data/${t.ns}/app` });
    await t.store("bound", asAccount("bound"));
    const from = (name, storeRef) => ({ ...entry(name, `${t.ns}/app`, "password"), sourceRef: { storeRef } });
    await t.declare({
      data: [from("bound", { name: "bound" }), from("own", await t.clusterStore({ provider: provider("instance") }))],
      dataFrom: [generated("VaultDynamicSecret", "key")],
    });
    await t.holds("app", expect.objectContaining({ bound: "one", own: "one", data: '{"password":"one"}' }));
    expect(loginFor(":signJwt").email).toBe(EMAIL);

    await t.store("plain", asAccount("plain"));
    await t.failing("plain", /annotation iam.gke.io\/gcp-service-account/, "SecretStore");
    await t.store("ambient", provider("instance", { serviceAccountRef: { name: "bound" } }));
    await t.failing("ambient", /operator's own identity/, "SecretStore");
  });
}
