import { expect, test } from "vitest";
import { isUnder } from "../../../src/features/external/stores/paths.ts";
import { startMock } from "../mock.ts";
import { entry } from "../world.ts";

const TOKEN = "made-up-token";
const PAGE = 100;
const GROUPS = [
  { id: 2, full_path: "acme/team" },
  { id: 1, full_path: "acme" },
];
const refusal = (status, message) => ({ status, json: { message: `${status} ${message}` } });

async function start() {
  const owners = new Map(["projects/7", "projects/acme/team/shop", "groups/1", "groups/2"].map((owner) => [owner, []]));
  const add = (owner, key, value, scope = "*") => owners.get(owner).push({ key, value, environment_scope: scope });

  function paged(items, { page = "1", per_page: size = "20" }) {
    const total = Math.ceil(items.length / size);
    const headers = { "x-page": page, "x-total-pages": total, "x-next-page": page < total ? Number(page) + 1 : "" };
    return { headers, json: items.slice((page - 1) * size, page * size) };
  }

  function handle({ path, query, headers }) {
    if (headers["private-token"] !== TOKEN) return refusal(401, "Unauthorized");
    const [, kind, id, list, key] = /^\/api\/v4\/(\w+)\/([^/]+)\/(variables|groups)(?:\/(\w+))?$/.exec(path) ?? [];
    if (!kind) return undefined;
    const variables = owners.get(`${kind}/${decodeURIComponent(id)}`);
    if (!variables) return refusal(404, `${kind === "groups" ? "Group" : "Project"} Not Found`);
    if (!key) return paged(list === "groups" ? GROUPS : variables, query);
    const scope = query["filter[environment_scope]"];
    const [found, other] = variables.filter((each) => each.key === key && (!scope || each.environment_scope === scope));
    if (other) return refusal(409, "There are multiple variables");
    return found ? { json: found } : refusal(404, `${kind === "groups" ? "Group" : ""}Variable Not Found`);
  }

  const mock = await startMock(handle);
  return {
    mock,
    add,
    plant: (key, values) => add("projects/7", key, JSON.stringify(values)),
    config: (ref) => ({ url: mock.url, projectID: "7", auth: { SecretRef: { accessToken: ref(TOKEN) } } }),
  };
}

function alone(connect, { mock, add }) {
  const read = async (key, changes?) => (await connect(changes)).read(key, {});

  test("a wrong project, an ambiguous name and an empty value each name their cure", async () => {
    add("projects/7", "TWICE", "1", "dev");
    add("projects/7", "TWICE", "2", "prod");
    add("projects/7", "EMPTY", "");
    await expect(read("ANY", { projectID: "8" })).rejects.toThrow(/Check projectID/);
    await expect(read("TWICE")).rejects.toThrow(/Set the store's environment/);
    await expect(read("EMPTY")).rejects.toThrow(/is empty/);
    await expect(read("../7")).rejects.toThrow(/only letters/);
    await expect(read("ANY", { projectID: undefined })).rejects.toThrow(/set projectID/);
    await expect(read("ANY", { inheritFromGroups: true, groupIDs: ["1"] })).rejects.toThrow(/projectID alone/);
  });

  test("a store may have only groups, and a URL that ends in the API's path", async () => {
    add("groups/1", "ALONE", "one");
    const changes = { projectID: undefined, groupIDs: ["1"], url: `${mock.url}/api/v4/` };
    expect(`${(await read("ALONE", changes)).whole()}`).toBe("one");
  });

  test("an outer group's variable for the environment is read when there is no other", async () => {
    add("groups/1", "OUTER", "one", "prod");
    expect(`${(await read("OUTER", { inheritFromGroups: true, environment: "prod" })).whole()}`).toBe("one");
  });

  test("find refuses what it would have to ignore", async () => {
    const provider = await connect({ environment: "dev" });
    for (const query of [
      {},
      { name: {}, path: "a" },
      { name: {}, tags: { a: "b" } },
      { name: {}, tags: { environment_scope: "prod" } },
    ])
      await expect(provider.find(query, () => true)).rejects.toThrow(/environment_scope/);
  });

  test("allowed-paths covers both spellings of a name", async () => {
    const provider = await connect();
    const allows = (key) => isUnder(provider.locate(key), ["{namespace}_*"], "dev-1", provider);
    expect(["dev_1_DB", "dev-1-DB", "dev_2_DB"].map(allows)).toEqual([true, true, false]);
  });
}

function inCluster(setUp, { add }) {
  const PROJECT = "projects/acme/team/shop";
  const inherits = { projectID: "acme/team/shop", inheritFromGroups: true };

  test("a read goes from the project outwards, and prefers the environment as far as the first group", async () => {
    const t = await setUp({ ...inherits, environment: "prod" });
    const places = {
      scoped: [
        [PROJECT, "prod"],
        [PROJECT, "*"],
      ],
      project: [
        [PROJECT, "*"],
        [PROJECT, "dev"],
        ["groups/2", "prod"],
      ],
      inner: [
        ["groups/2", "*"],
        ["groups/1", "prod"],
      ],
      outer: [
        ["groups/1", "*"],
        ["groups/1", "prod"],
        ["groups/2", "dev"],
      ],
    };
    for (const [name, all] of Object.entries(places))
      for (const [index, [owner, scope]] of all.entries()) add(owner, t.key(name), index ? "loses" : "wins", scope);
    add(PROJECT, t.key("json"), '{"a.b":"name","a":{"b":1.50}}');
    const data = Object.keys(places).map((name) => entry(name, `${t.ns}-${name}`, ""));
    await t.declare({ data: [...data, entry("path", t.key("json"), "a.b")] });
    await t.holds("app", { scoped: "wins", project: "wins", inner: "wins", outer: "wins", path: "1.5" });
  });

  test("find takes the project before groups, and a named scope before *", async () => {
    const t = await setUp(inherits);
    const variables = [
      ["groups/1", "a", "outer"],
      ["groups/2", "a", "inner"],
      ["groups/1", "b", "outer"],
      ["groups/2", "b", "inner prod", "prod"],
      ["groups/2", "c", "inner prod", "prod"],
      [PROJECT, "c", "project"],
      [PROJECT, "d", "project prod", "prod"],
      [PROJECT, "d", "project"],
      [PROJECT, "e", "project dev", "dev"],
    ];
    for (const [owner, name, value, scope] of variables) add(owner, t.key(name), value, scope);
    const find = { name: { regexp: `^${t.key("")}` }, tags: { environment_scope: "prod" } };
    await t.declare({ dataFrom: [{ find, rewrite: [{ regexp: { source: ".*_", target: "" } }] }] });
    await t.holds("app", { a: "outer", b: "inner prod", c: "project", d: "project prod" });
  });
}

export const service = {
  name: "gitlab",
  title: "GitLab",
  start,
  traits: {
    page: PAGE,
    spell: (key) => key.replaceAll("-", "_"),
    readNameOf: (field) => field.replaceAll(".", "\\."),
    ignoresVersions: true,
  },
  neverMissing: true,
  alone,
  inCluster,
};
