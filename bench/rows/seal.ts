import { execFileSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKey } from "../../src/features/sealed/new-key.ts";
import { SEALWRIGHT } from "../../test/support/run.ts";
import type { Row } from "../result.ts";
import { median, range } from "../rig.ts";

const input =
  "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: made-up\n";

function time(...args) {
  const began = performance.now();
  execFileSync(process.execPath, args, args[0] === "-e" ? {} : { input });
  return performance.now() - began;
}

export const seal: Row = async () => {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-bench-"));
  const certificate = join(folder, "cert.pem");
  await writeFile(certificate, (await generateKey({ bits: 4096, validForMs: 86_400_000 })).certificate);
  const extra = range(21).map(() => time(SEALWRIGHT, "seal", "--cert", certificate) - time("-e", "0"));
  await rm(folder, { recursive: true });
  return [{ work: "`sealwright seal` on one Secret, beyond `node -e 0`", unit: "ms", ours: median(extra), limit: 150 }];
};
