import { execFile } from "node:child_process";
import { chown, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client, Pool } from "pg";
import { cleanEnvironment, Daemon } from "../../src/sandbox/daemon.ts";
import { freePort, LOOPBACK } from "../../src/sandbox/ports.ts";
import { findProgram } from "../../src/sandbox/programs.ts";

const execute = promisify(execFile);
const NOBODY = { uid: 65534, gid: 65534 };
const isRoot = process.getuid() === 0;

/** Root's own cache is closed to other users, and conda's build cannot be moved out of it. */
export const findPostgres = () =>
  findProgram("postgres", {
    env: { ...(isRoot && { SEALWRIGHT_CACHE_DIR: "/var/cache/sealwright" }), ...process.env },
  });

/** A real PostgreSQL on loopback. It refuses to run as root, so for root it runs as `nobody`. */
export async function startPostgres() {
  // The client would take the developer's own settings.
  for (const name of Object.keys(process.env)) if (name.startsWith("PG")) Reflect.deleteProperty(process.env, name);
  const folder = await mkdtemp(join(tmpdir(), "sealwright-postgres-"));
  const user = { cwd: folder, ...(isRoot && NOBODY) };
  const bin = dirname(await realpath(await findPostgres()));
  if (isRoot) await chown(folder, NOBODY.uid, NOBODY.gid);
  const env = cleanEnvironment(folder);
  const [data, port] = [join(folder, "data"), await freePort()];
  await execute(join(bin, "initdb"), ["-D", data, "-U", "admin", "--no-sync", "--no-locale", "-A", "trust"], {
    env,
    ...user,
  });
  const rules = join(folder, "hba.conf");
  await writeFile(rules, `host all admin ${LOOPBACK}/32 trust\nhost all all ${LOOPBACK}/32 scram-sha-256\n`);
  const settings = { listen_addresses: LOOPBACK, port, unix_socket_directories: "", fsync: "off", hba_file: rules };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const daemon = new Daemon("postgres", join(bin, "postgres"), ["-D", data, ...flags], env, user);

  const server = { host: LOOPBACK, port, database: "postgres", ssl: false };
  // A query reports its own failure.
  const admin = new Pool({ ...server, user: "admin", max: 2 }).on("error", () => undefined);
  const rowsOf = async (client, text) =>
    (await client.query({ text, rowMode: "array" })).rows.map((row) => row.join("|"));

  /** With a login, it logs in anew. Resolves with the rows, one string each. */
  async function query(sql, login?) {
    if (!login) return rowsOf(admin, sql);
    const client = new Client({ ...server, user: login.username, password: login.password });
    client.on("error", () => undefined);
    try {
      await client.connect();
      return await rowsOf(client, sql);
    } finally {
      await client.end();
    }
  }
  await daemon.ready(async () => (await query("select 1")).length === 1);
  return {
    url: `postgresql://admin@${LOOPBACK}:${port}/postgres?sslmode=disable`,
    query,
    async stop() {
      await admin.end();
      await daemon.stop("SIGQUIT");
      await rm(folder, { recursive: true, force: true });
    },
  };
}
