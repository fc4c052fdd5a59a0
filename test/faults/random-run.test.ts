// Users' actions on every feature, mixed with every fault. The seed fixes the order of both; how they interleave with
// the operator's work still varies from run to run.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { servingAll, subjects } from "../promises/subject.ts";
import { eventually, idle, textOf } from "../support/index.ts";
import { faults } from "./faults.ts";
import { changesState, HOME, journalOf, journals, startRig } from "./rig.ts";
import { makers, NAME, type Tenant } from "./tenants.ts";

const SEEDS = (process.env.FAULT_SEEDS ?? "1").split(",");
/** In each round every fault strikes once. */
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);
const ACTIONS_PER_FAULT = 8;
const MARKER = "plaintextmarker";
/** Above the cap on backoff, twice over. */
const CONVERGENCE = { timeout: 150_000 };

function randomFrom(seed) {
  let count = 0;
  return () => createHash("sha256").update(`${seed}/${count++}`).digest().readUInt32BE() / 2 ** 32;
}

describe.each(SEEDS)("a random run with seed %s", (seed) => {
  const [random, luck] = [randomFrom(seed), randomFrom(`${seed}/requests`)];
  const pick = (items) => items[Math.floor(random() * items.length)];
  const tenants: Tenant[] = [];
  const violations = [];
  const history = [];
  const counts = { faults: 0, actions: 0 };
  const writes = [];
  let rig, rule;

  /** Sees every write to a tenant's Secret as the operator makes it, so a breach that is later repaired still counts. */
  async function inspect({ method, url, body }) {
    const [, namespace, name] = /namespaces\/([^/]+)\/secrets(?:\/([^?]+))?/.exec(url) ?? [];
    const tenant = tenants.find((each) => each.namespace === namespace);
    const sent = body.length > 0 ? JSON.parse(body) : {};
    if (!tenant || (name ?? sent.metadata?.name) !== NAME) return undefined;
    const judge = (check) => (status) => {
      try {
        if (status < 300) check();
      } catch (error) {
        violations.push(`${method} ${url} after "${history.at(-1)}": ${error.message}`);
      }
    };
    if (method !== "DELETE") return judge(() => method === "PATCH" || tenant.mayWrite(textOf(sent)));
    const journal = await rig.cluster.get("Secret", HOME, journalOf(namespace, NAME));
    return judge(() => expect(journal ?? tenant.mayDelete?.(), "deleted with no journal").toBeTruthy());
  }

  const interfere = (server) => async (request) => {
    if (changesState(request)) writes.push(`${request.method} ${request.url} ${request.body}`);
    const after = server === "api" && changesState(request) ? await inspect(request) : undefined;
    return { after, ...rule?.(request, server) };
  };

  async function meanwhile({ withoutVault = false } = {}) {
    for (let step = 0; step < ACTIONS_PER_FAULT; step++) {
      const able = tenants.filter(({ needsVault }) => !(needsVault && withoutVault));
      const [namespace, name, act] = pick(
        able.flatMap(({ namespace, actions }) => Object.entries(actions).map((action) => [namespace, ...action])),
      );
      history.push(`${namespace}: ${name}`);
      counts.actions++;
      await act();
      await sleep(random() * 200);
    }
  }

  const converged = () =>
    Promise.all(
      tenants.map(({ namespace, verify }) =>
        eventually(verify, CONVERGENCE).catch((error) => {
          const mentions = (line) => line.includes(namespace) || line.startsWith("fault");
          const logs = rig.replicas.map(({ operator }) => operator.logs().split("\n").filter(mentions).slice(-8));
          error.message += `\n${[...history.filter(mentions).slice(-30), ...logs.flat()].join("\n")}`;
          throw error;
        }),
      ),
    );

  beforeAll(
    async () => {
      rig = await startRig({
        replicas: 2,
        fresh: true,
        args: ["--leader-elect=true", "--leader-elect-lease-duration=4s"],
      });
      let values = 0;
      for (const make of makers) {
        const namespace = await rig.cluster.namespace();
        tenants.push({ namespace, ...(await make(rig, namespace, () => `${MARKER}${values++}`)) });
      }
      rig.vaultProxy.interfere = interfere("vault");
      for (const { proxy } of rig.replicas) proxy.interfere = interfere("api");
      await converged();

      for (let round = 0; round < ROUNDS; round++) {
        const deck = Object.keys(faults).map((name) => [random(), name]);
        for (const [, name] of deck.sort(([a], [b]) => a - b)) {
          history.push(`fault: ${name}`);
          counts.faults++;
          await faults[name]({ rig, random: luck, meanwhile, disturb: (next) => (rule = next) });
          // In part, the next fault meets an operator that has recovered, and in part one that has not.
          if (random() < 0.5) await meanwhile();
        }
      }
      console.info(`seed ${seed}: ${counts.faults} faults, ${counts.actions} actions, ${writes.length} writes`);
    },
    300_000 * (ROUNDS + 1),
  );
  afterAll(() => rig?.stop());

  test("everything converges, and every status is true", { timeout: 240_000 }, async () => {
    await converged();
    await eventually(async () => expect(await journals(rig.cluster)).toEqual([]));
  });

  test("no stranger's Secret was changed, no good value lost, and no value generated twice", () => {
    expect(writes.length).toBeGreaterThan(counts.faults);
    expect(violations).toEqual([]);
  });

  test("writes stop, even when every object is looked at again", { timeout: 240_000 }, async () => {
    // A failure that waits for its retry may still carry the message of a fault, so one fresh look comes first.
    const lookAgain = async () => {
      for (const { operator } of rig.replicas) await operator.stop();
      const [{ operator }] = rig.replicas;
      await operator.restart(servingAll({ args: ["--log-level=debug"] }));
      await idle(operator);
    };
    await lookAgain();
    await converged();
    const before = writes.length;
    await lookAgain();
    expect(writes.slice(before)).toEqual([]);
  });

  test("no plaintext reached a log, an Event, a status or a metric, and nothing was an internal error", async () => {
    const kinds = [...subjects.flatMap(({ kind }) => kind ?? []), "PushSecret", "ClusterSecretStore"];
    const objects = (await Promise.all(kinds.map((kind) => rig.cluster.list(kind)))).flat();
    const logs = rig.replicas.map(({ operator }) => operator.logs()).join("");
    const said = JSON.stringify([
      logs,
      await rig.cluster.list("v1/Event"),
      objects.map(({ status }) => status),
      (await rig.cluster.list("Secret")).map(({ metadata }) => metadata),
      await (await fetch(rig.replicas[0].operator.metricsUrl)).text(),
    ]);
    // Base64 of the marker reads differently at each of three offsets.
    const forms = [MARKER, ...[0, 1, 2].map((skip) => btoa(MARKER.slice(skip, skip + 12)))];
    for (const form of forms) expect(said.includes(form), form).toBe(false);
    expect(logs.match(/.*internal error.*/g)).toBeNull();
  });
});
