import { expect, test } from "vitest";
import { eventually } from "../../support/index.ts";
import { conditionOf, entry, serve, type World } from "../world.ts";

const HEX = expect.stringMatching(/^[0-9a-f]{64}$/);

export function creating(world: World) {
  async function setUp() {
    const t = await world.tenant();
    return {
      t,
      declare: (spec = {}, annotations = {}, name = "app") =>
        t.externalSecret(
          name,
          { data: [entry("password", t.key())], ...spec },
          { annotations: { create: "true", ...annotations } },
        ),
      /** Waits for the `Created` condition, or for the Event that stands for it on upstream's CRD. */
      async created(status, reason, message = /./, name = "app") {
        if (world.crds === "upstream") return t.event(name, reason, message);
        const wanted = { status, reason, message: expect.stringMatching(message) };
        return eventually(async () =>
          expect(conditionOf(await t.get("ExternalSecret", name), "Created")).toMatchObject(wanted),
        );
      },
    };
  }

  /** The same, on a mount of its own that can be made anew. */
  async function setUpOnOwnMount() {
    const made = await setUp();
    const { t } = made;
    await t.mount();
    await t.vaultStore("vault", { path: t.ns });
    const rebuild = () => t.vault.request("DELETE", `sys/mounts/${t.ns}`).then(() => t.mount());
    return { ...made, rebuild, key: (name) => `${t.ns}/${t.key(name)}` };
  }

  test("every missing entry is made in one write, beside the path's other keys and their types", async () => {
    const { t, declare, created } = await setUp();
    const others = { port: 5432, tls: { on: true }, user: "shop", list: [1, null] };
    await t.put("app", others);
    await declare({
      data: [
        entry("password", t.key()),
        entry("dotted", t.key(), "admin.password"),
        entry("user", t.key()),
        entry("token", t.key("new")),
      ],
    });
    await t.ready("app");
    const { data, metadata } = await t.stored("app");
    expect(data).toEqual({ ...others, password: HEX, "admin.password": HEX });
    expect(metadata.version).toBe(2);
    expect(data.password).not.toBe(data["admin.password"]);
    expect(await t.data("app")).toEqual({
      password: data.password,
      dotted: data["admin.password"],
      user: "shop",
      token: (await t.stored("new")).data.token,
    });
    await created("True", "Success");

    await t.refresh("app");
    await created("True", "Success");
    expect(
      JSON.stringify([
        await t.cluster.events(t.ns),
        await t.get("ExternalSecret", "app"),
        (await t.get("Secret", "app")).metadata,
      ]) + world.operator.logs(),
    ).not.toContain(data.password);
    await t.remove("ExternalSecret", "app");
    await t.gone("Secret", "app");
    expect((await t.stored("app")).metadata.version).toBe(2);
  });

  test("a value that is there is left, and the condition says Exists", async () => {
    const { t, declare, created } = await setUp();
    await t.put("app", { password: "" });
    await declare();
    await created("True", "Exists");
    await t.holds("app", { password: "" });
  });

  test("length, alphabet and keys shape what is made, under either spelling of the annotation", async () => {
    const { t, declare, created } = await setUp();
    const annotations = {
      create: undefined,
      "sealwright.dev/create": "true",
      "sealwright.dev/create-length": "12",
      "sealwright.dev/create-alphabet": "chars:xyz",
      "sealwright.dev/create-keys": "password",
    };
    await declare({}, annotations);
    await t.holds("app", { password: expect.stringMatching(/^[xyz]{12}$/) });
    await declare({ data: [entry("password", t.key()), entry("user", t.key())] }, annotations);
    await created("False", "ErrorCreating", /create-keys does not list it/);
    await declare({ data: [entry("pin", t.key())] }, { "sealwright.dev/create-alphabet": "alphanum" }, "typo");
    await created("False", "ErrorAnnotation", /create-alphabet must be one of/, "typo");
    expect(Object.keys((await t.stored("app")).data)).toEqual(["password"]);
  });

  test("an annotation that is not true creates nothing, until someone supplies the value", async () => {
    const { t, declare, created } = await setUp();
    await declare({}, { create: "yes" });
    await created("False", "ErrorAnnotation", /not "true"/);
    await t.failing("app", /no such secret/);
    await t.put("app", { password: "supplied" });
    await t.force("app");
    await created("True", "Exists");
    await t.holds("app", { password: "supplied" });
  });

  test("only true absence of a named key generates", async (context) => {
    const { t, declare, created } = await setUp();
    await t.mount("1");
    const writes = [];
    const gateway = await serve(context, ({ method }, response) => {
      if (method !== "GET") writes.push(method);
      response.writeHead(404).end("<h1>Not Found</h1>");
    });
    await t.vaultStore("v1", { path: t.ns, version: "v1" });
    await t.vaultStore("too-new", { path: t.ns });
    await t.vaultStore("unmounted", { path: "nowhere" });
    await t.vaultStore("gateway", { server: gateway });
    await t.vaultStore("blind", {
      auth: await t.limitedTo({ [`secret/data/${t.ns}/*`]: ["create", "update"] }, "blind"),
    });
    await t.vaultStore("reader", { auth: await t.limitedTo({ [`secret/data/${t.ns}/*`]: ["read"] }, "reader") });
    const via = (name) => ({ secretStoreRef: { name } });
    const cases = {
      whole: [{ data: [entry("all", t.key(), "")] }, /no property, so it names no key/, true],
      extract: [{ data: [], dataFrom: [{ extract: { key: t.key() } }] }, /dataFrom names no key/, true],
      pinned: [{ data: [entry("password", t.key(), "password", { version: "3" })] }, /pins a version/, true],
      v1: [via("v1"), /KV v1 has no check-and-set/, true],
      reader: [via("reader"), new RegExp(`"create" capability on secret/data/${t.key()}`), true],
      "too-new": [via("too-new"), /the mount is KV v1/],
      unmounted: [via("unmounted"), /no secrets engine/],
      gateway: [via("gateway"), /unexpected answer \(404\)/],
      blind: [via("blind"), /"read" capability/],
    };
    await Promise.all(
      Object.entries(cases).map(async ([name, [spec, message, isAbsent]]) => {
        await declare(spec, {}, name);
        await t.failing(name, message);
        if (isAbsent) await created("False", "ErrorCreating", message, name);
      }),
    );
    expect([await t.stored("app"), writes]).toEqual([undefined, []]);
    await expect(t.vault.request("LIST", t.ns)).rejects.toThrow("404");
  });

  test.for(
    [
      ["create", "update", "read"],
      ["create", "read"],
    ].map((rights) => ({ rights })),
  )("of eight creators with $rights, one wins and the rest read its value", async ({ rights }, context) => {
    const { t, declare } = await setUp();
    // Holds every write until all eight have found the path empty.
    const held = [];
    const server = await serve(context, async (request, response) => {
      const body = Buffer.concat(await request.toArray());
      if (request.method === "POST" && request.url.includes("/data/"))
        await new Promise((go) => held.push(go) >= 8 && held.forEach((each) => each()));
      const headers = { "x-vault-token": request.headers["x-vault-token"] };
      const reply = await fetch(t.vault.url + request.url, {
        method: request.method,
        headers,
        body: body.length ? body : null,
      });
      response.writeHead(reply.status).end(await reply.text());
    });
    await t.vaultStore("racing", { server, auth: await t.limitedTo({ [`secret/data/${t.ns}/*`]: rights }) });
    const names = Array.from({ length: 8 }, (_, index) => `app-${index}`);
    await Promise.all(names.map((name) => declare({ secretStoreRef: { name: "racing" } }, {}, name)));
    await Promise.all(names.map((name) => t.ready(name)));
    const { data, metadata } = await t.stored("app");
    expect(metadata.version).toBe(1);
    expect(await Promise.all(names.map(t.data))).toEqual(names.map(() => data));
    const writes = (await t.audit(`secret/data/${t.key()}`)).filter(({ request }) => request.operation !== "read");
    expect([writes.length, writes.filter(({ response }) => response?.data?.version).length]).toEqual([8, 1]);
    const reasons = async () =>
      (await t.cluster.events(t.ns))
        .map(({ reason }) => reason)
        .filter((reason) => /Success|Exists|Failed|Error/.test(reason))
        .sort();
    await eventually(async () => expect(await reasons()).toEqual([...Array(7).fill("Exists"), "Success"]));
  });

  test.for(["data", "metadata"])("a value that is deleted through %s/ is made anew, with a Warning", async (area) => {
    const { t, declare, created } = await setUp();
    await declare();
    await t.ready("app");
    const first = await t.data("app");
    await t.vault.request("DELETE", `secret/${area}/${t.key()}`);
    await t.refresh("app");
    const { data, metadata } = await t.stored("app");
    expect([data, metadata.version]).toEqual([await t.data("app"), area === "data" ? 2 : 1]);
    expect(data).not.toEqual(first);
    expect((await t.event("app", "Recreating", /was deleted/)).type).toBe("Warning");
    await created("True", "Success");
  });

  if (world.crds === "ours") {
    test("the condition is Recreating while the value is made again", async (context) => {
      const { t, declare, created } = await setUp();
      let gate = Promise.resolve();
      const server = await serve(context, async (request, response) => {
        const body = Buffer.concat(await request.toArray());
        if (body.length) await gate;
        const reply = await fetch(t.vault.url + request.url, {
          method: request.method,
          headers: { "x-vault-token": t.vault.token },
          body: body.length ? body : null,
        });
        response.writeHead(reply.status).end(await reply.text());
      });
      await t.vaultStore("gated", { server });
      await declare({ secretStoreRef: { name: "gated" } });
      await t.ready("app");
      let open;
      gate = new Promise((resolve) => (open = resolve));
      await t.vault.request("DELETE", `secret/data/${t.key()}`);
      await t.force("app");
      await created("False", "Recreating");
      open();
      await created("True", "Success");
    });
  }

  test("a rebuilt Vault gets the Secret's values back, unless the Secret has only another form of them", async () => {
    const { t, declare, rebuild, key } = await setUpOnOwnMount();
    const spec = (name, target?) => ({ data: [entry("password", key(name))], target });
    await declare(spec("raw"), {}, "raw");
    await declare(spec("renamed", { template: { data: { PGPASSWORD: "{{ .password }}" } } }), {}, "renamed");
    await declare(spec("url", { template: { data: { url: "pg://{{ .password }}@db" } } }), {}, "url");
    await declare(spec("edited"), {}, "edited");
    const names = ["raw", "renamed", "url", "edited"];
    for (const name of names) await t.ready(name);
    const before = await Promise.all(names.map(t.data));

    await rebuild();
    await t.patch("Secret", "edited", { stringData: { password: "forged" } });
    await Promise.all([t.refresh("raw"), t.refresh("renamed"), t.force("url")]);
    await t.failing("url", /rebuilt.*only a templated/);
    await t.failing("edited", /rebuilt/);
    expect(
      (await Promise.all(names.map((name) => t.stored(name, t.ns)))).map((stored) => stored?.data.password),
    ).toEqual([before[0].password, before[1].PGPASSWORD, undefined, undefined]);
    expect(await Promise.all(names.slice(0, 3).map(t.data))).toEqual(before.slice(0, 3));
    await t.event("raw", "Recreating", /written back/);

    // The record now names the new mount, so a deletion there is a deletion.
    await t.vault.request("DELETE", `${t.ns}/metadata/${t.key("raw")}`);
    await t.refresh("raw");
    expect(await t.data("raw")).not.toEqual(before[0]);
  });

  test("nothing is written for another server or mount, with no record, or under on-loss: report", async () => {
    const { t, declare, created } = await setUp();
    await t.mount();
    await t.secret("unrecorded", { password: "precious" });
    await declare({ data: [entry("password", t.key("unrecorded"))] }, {}, "unrecorded");
    await created("False", "ErrorCreating", /no record/, "unrecorded");
    expect(await t.data("unrecorded")).toEqual({ password: "precious" });

    await declare({}, { "sealwright.dev/on-loss": "report" }, "report");
    await declare();
    await Promise.all([t.ready("report"), t.ready("app")]);
    const before = await t.data("app");
    await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
    await t.force("report");
    await t.failing("report", /on-loss is "report"/);
    await t.vaultStore("vault", { server: t.vault.url.replace("127.0.0.1", "localhost") });
    await t.failing("app", /came from another server/);
    await t.vaultStore("vault", { path: t.ns });
    await t.patch("ExternalSecret", "app", { metadata: { labels: { moved: "yes" } } });
    await t.failing("app", /came from another path/);
    expect([await t.stored("app"), await t.stored("unrecorded"), await t.data("app")]).toEqual([
      undefined,
      undefined,
      before,
    ]);
  });

  test("an entry that is added to a templated Secret, or pointed at a new key, is made", async () => {
    const { t, declare } = await setUp();
    const target = { template: { data: { url: "pg://{{ .password }}" } } };
    await declare({ target });
    await t.ready("app");
    await declare({ target, data: [entry("password", t.key("moved")), entry("pin", t.key())] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ url: `pg://${(await t.stored("moved")).data.password}` });
    expect((await t.stored("app")).data).toEqual({ password: HEX, pin: HEX });
  });

  test("a ClusterSecretStore creates only under its create-paths", async () => {
    const { t, declare, created } = await setUp();
    const secretStoreRef = await t.clusterStore();
    await declare({ secretStoreRef });
    await created("False", "ErrorCreating", /not under the sealwright.dev\/create-paths/);
    await t.clusterStore({}, { "sealwright.dev/create-paths": "secret/{namespace}/*" });
    await t.holds("app", { password: HEX });
    await declare({ secretStoreRef, data: [entry("password", `${t.ns}-other/db`)] }, {}, "squatter");
    await t.failing("squatter", /create-paths/);
    await expect(t.vault.request("GET", `secret/data/${t.ns}-other/db`)).rejects.toThrow("404");
  });
}
