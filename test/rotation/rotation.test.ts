import { afterAll, beforeAll, describe } from "vitest";
import { startApiProxy, startCluster, startOperator } from "../support/index.ts";
import { startPostgres } from "../support/postgres.ts";
import { rotating } from "./command.ts";
import { connectVault } from "./database.ts";
import { expiring } from "./expiring.ts";
import { mishaps } from "./mishaps.ts";
import { renewing } from "./renewing.ts";
import { revoking } from "./revoking.ts";

const world = { hiddenPods: new Set(), closed: new Set() };

beforeAll(async () => {
  [world.cluster, world.postgres] = await Promise.all([
    startCluster({ vault: true, workloads: true }),
    startPostgres(),
  ]);
  await connectVault(world.cluster, world.postgres);
  world.proxy = await startApiProxy(world.cluster);
  world.proxy.interfere = ({ url }) => {
    const [, namespace, resource] = /\/namespaces\/([^/]+)\/(\w+)/.exec(url) ?? [];
    const isDenied = world.closed.has(namespace) || (resource === "pods" && world.hiddenPods.has(namespace));
    return isDenied ? { status: 403 } : undefined;
  };
  world.args = [
    "--features=external,mirror,sealed,restart",
    "--restart-settle=1s",
    "--restart-concurrency=50",
    "--lease-check-interval=1s",
  ];
  world.operator = await startOperator(world.cluster, { kubeconfig: world.proxy.kubeconfig, args: world.args });
}, 240_000);
afterAll(async () => {
  await Promise.all([world.cluster?.stop(), world.postgres?.stop()]);
  world.proxy?.stop();
});

describe.concurrent("revoking", () => revoking(world));
describe.concurrent("renewing", () => renewing(world));
describe.concurrent("mishaps", () => mishaps(world));
describe.concurrent("sealwright rotate", () => rotating(world));
describe("expiry and loss", () => expiring(world));
