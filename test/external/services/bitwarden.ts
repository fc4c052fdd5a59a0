import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { differs, eventually } from "../../support/index.ts";
import { to } from "../behaviours/pushing.ts";
import { startMock } from "../mock.ts";
import { entry } from "../world.ts";

const TOKEN = "0.made-up-access-token";
const [ORGANIZATION, PROJECT] = [randomUUID(), randomUUID()];
const failure = (status, step = "get secret") => ({
  status: 400,
  body: `failed to ${step}: API error: Received error message from server: [${status}] quoted`,
});

async function start() {
  const secrets = new Map();
  const named = (name) => [...secrets.values()].filter(({ key }) => key === name);
  function add(key, value, more = {}) {
    const secret = {
      id: randomUUID(),
      key,
      value,
      note: "",
      organizationId: ORGANIZATION,
      projectId: PROJECT,
      ...more,
    };
    secrets.set(secret.id, secret);
    return secret;
  }

  function handle({ method, path, headers, body }) {
    if (headers["warden-access-token"] !== TOKEN) return failure("400 Bad Request", "login to bitwarden");
    const { id, ids, key, value, organizationID, projectIds, ...more } = JSON.parse(body);
    if ((ids ?? (id ? [id] : [])).some((each) => !secrets.has(each))) return failure("404 Not Found");
    const listed = () => [...secrets.values()].filter(({ organizationId }) => organizationId === organizationID);
    const save = () => add(key, value, { ...more, projectId: projectIds[0], ...(id && { id }) });
    const json = {
      "GET /secrets": () => ({ data: listed().map(({ id, key, organizationId }) => ({ id, key, organizationId })) }),
      "GET /secrets-by-ids": () => ({ data: ids.map((each) => secrets.get(each)) }),
      "GET /secret": () => secrets.get(id),
      "POST /secret": save,
      "PUT /secret": save,
      "DELETE /secret": () => ({ data: ids.map((each) => secrets.delete(each) && { id: each }) }),
    }[`${method} ${path.replace("/rest/api/1", "")}`]?.();
    return json && { json };
  }

  const mock = await startMock(handle, { tls: true });
  return {
    mock,
    add,
    named,
    plant: (key, values) => add(key, JSON.stringify(values)),
    config: (ref) => ({
      bitwardenServerSDKURL: mock.url,
      apiURL: `${mock.url}/api/`,
      identityURL: `${mock.url}/identity`,
      caBundle: mock.ca,
      organizationID: ORGANIZATION,
      projectID: PROJECT,
      auth: { secretRef: { credentials: ref(TOKEN) } },
    }),
  };
}

function alone(connect, { mock, add }) {
  test("one list and one read serve the entries of a sync, and an absent ID hides no other", async () => {
    const [{ id }] = [add("first", "1"), add("second", "2")];
    const read = async (keys) => {
      const provider = await connect();
      return Promise.all(keys.map(async (key) => (await provider.read(key, {}))?.whole().toString()));
    };
    const sent = mock.requests.length;
    expect([await read(["first", "second"]), mock.requests.length - sent]).toEqual([["1", "2"], 2]);
    expect(mock.requests.at(-1).headers["warden-api-url"]).toBe(`${mock.url}/api`);
    expect(await read([randomUUID(), id])).toEqual([undefined, "1"]);
  });

  test.for([
    [failure("429 Too Many Requests", "login to bitwarden"), "Throttled"],
    [failure("400 Bad Request", "login to bitwarden"), "LoginFailed"],
    [failure("404 Not Found", "login to bitwarden"), "LoginFailed"],
    [failure("503 Service Unavailable"), "Unreachable"],
    [failure("403 Forbidden"), "Denied"],
  ])("the server's 400 is read for Bitwarden's own status: %#", async ([fault, reason]) => {
    mock.fault = () => fault;
    const reading = (await connect({}, { shared: new SharedObjects() })).read(randomUUID(), {});
    await expect(reading).rejects.toMatchObject({ reason, message: expect.not.stringContaining("quoted") });
  });

  test("a tenant's apiURL and identityURL keep to --store-allowed-servers", async () => {
    for (const field of ["apiURL", "identityURL"]) {
      const connecting = connect(
        { [field]: mock.url.replace("https", "http") },
        { environment: { allowedServers: [mock.url] } },
      );
      await expect(connecting).rejects.toMatchObject({ reason: "ForbiddenServer" });
    }
  });

  test("an ID does not get round allowed-paths, nor does find", async () => {
    const [own, ...others] = [add("a-own", "1"), add("private", "2"), add("a-own", "3", { projectId: randomUUID() })];
    const provider = await connect({}, { access: { mayRead: (path) => path === "a-own" } });
    for (const { id } of others) await expect(provider.read(id, {})).rejects.toMatchObject({ reason: "Forbidden" });
    expect([...(await provider.find({ name: { regexp: "." } }, () => true)).keys()]).toEqual([own.id]);
  });
}

const YAML = `
text: yes
7: 0x10
float: 1500000.0
nothing:
day: 2024-05-01
moment: 2024-05-01T10:00:00.50+02:00
list: [a, {b: 1}, true]
base: &base {z: "yes", a10: 1.50, a9: ~, day: 2024-05-01}
map:
  <<: *base
  long: ${"word ".repeat(20)}end
  lines: "one\\ntwo\\n"
  items: [π, {k: {deep: "1"}, l: [x]}, []]
`;

function inCluster(setUp, { mock, add, named }) {
  test("a name is looked up in the project, an ID anywhere, and find gives everything by ID", async () => {
    const organizationId = randomUUID();
    const t = await setUp({ organizationID: organizationId, caBundle: btoa(mock.ca) });
    const own = add("db", "own", { organizationId });
    const other = add("db", "other", { organizationId, projectId: randomUUID() });
    await t.declare({
      data: [entry("name", "db", "ignored", { version: "7" }), entry("id", other.id, "")],
      dataFrom: [{ find: { name: { regexp: "^ignored$" }, path: "ignored" } }],
    });
    await t.holds("app", { name: "own", id: "other", [own.id]: "own", [other.id]: "other" });
    add("db", "second", { organizationId });
    await t.declare({ data: [entry("name", "db", "")] }, "twice");
    await t.failing("twice", /2 secrets of this name/);
  });

  test("extract reads YAML and JSON, and spells what is not a string as Go does", async () => {
    const t = await setUp();
    add(t.key("yaml"), YAML);
    add(t.key("json"), '{"object": {"b": [1, 2], "a": null}, "big": 9007199254740993}');
    add(t.key("pair"), '{"emoji": "\\ud83d\\ude00", "raw": [1, 2]}');
    add(t.key("slash"), '{"url": "a\\/b", "slashed": [1, 2]}');
    const dataFrom = ["yaml", "json", "pair", "slash"].map((key) => ({ extract: { key: t.key(key), property: "x" } }));
    await t.declare({ dataFrom });
    const base = "a9: null\na10: 1.5\nday: 2024-05-01T00:00:00Z\n";
    const items = 'items:\n    - π\n    - k:\n        deep: "1"\n      l:\n        - x\n    - []\n';
    await t.ready("app");
    expect(await t.data("app")).toEqual({
      text: "yes",
      7: "16",
      float: "1.5e+06",
      nothing: "<nil>",
      day: "2024-05-01 00:00:00 +0000 UTC",
      moment: "2024-05-01 10:00:00.5 +0200 +0200",
      list: "[a map[b:1] true]",
      base: `${base}z: "yes"`,
      map: `${base}${items}lines: |\n    one\n    two\nlong: ${"word ".repeat(20)}end\nz: "yes"`,
      object: "a: null\nb:\n    - 1\n    - 2",
      big: "9007199254740993",
      emoji: "😀",
      raw: "[1, 2]",
      url: "a/b",
      slashed: "[1, 2]",
    });
  });

  async function pushed(note) {
    const t = await setUp();
    await t.secret("source", { user: "shop", password: "<one>" });
    const push = (note) => t.push({ data: [to(t.key(), "ignored", "", { metadata: { note } })] });
    await push(note);
    await t.ready("push", "PushSecret");
    return { t, push };
  }

  test("a whole Secret is pushed as JSON, with the note of its bare metadata", async () => {
    const { t } = await pushed("from the cluster");
    const value = '{"password":"<one>","user":"shop"}';
    expect(named(t.key())).toMatchObject([{ value, note: "from the cluster", projectId: PROJECT }]);
  });

  test("a changed note changes the secret, and makes no second one", differs("bitwarden-note"), async () => {
    const { t, push } = await pushed("before");
    await push("after");
    await eventually(() => expect(named(t.key()).map(({ note }) => note)).toContain("after"));
    expect(named(t.key())).toHaveLength(1);
  });
}

export const service = {
  name: "bitwardensecretsmanager",
  title: "Bitwarden",
  start,
  traits: {
    foundAs: (_key, { id }) => id,
    validates: false,
    readsWhole: true,
    ignoresProperty: true,
    ignoresVersions: true,
    keepsNoMarks: true,
    checkAndSet: false,
  },
  neverMissing: true,
  alone,
  inCluster,
};
