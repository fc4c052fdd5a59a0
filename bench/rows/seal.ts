import { execFileSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKey } from "../../src/features/sealed/new-key.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { output, ROOT, run, SEALWRIGHT } from "../../test/support/run.ts";
import type { Row } from "../result.ts";
import { median, range } from "../rig.ts";

const input =
  "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: made-up\n";

function time(program, ...args) {
  const began = performance.now();
  execFileSync(program, args, { env: { KUBECONFIG: "/dev/null" }, ...(args[0] !== "-e" && { input }) });
  return performance.now() - began;
}

export const seal: Row = async () => {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-bench-"));
  const certificate = join(folder, "cert.pem");
  await writeFile(certificate, (await generateKey({ bits: 4096, validForMs: 86_400_000 })).certificate);
  const binary = (await output(run(process.execPath, [`${ROOT}scripts/build-binary.js`, folder]))).trim();
  const kubeseal = await findProgram("kubeseal");
  const rounds = range(41).map(() => ({
    extra: time(process.execPath, SEALWRIGHT, "seal", "--cert", certificate) - time(process.execPath, "-e", "0"),
    binary: time(binary, "seal", "--cert", certificate),
    kubeseal: time(kubeseal, "--cert", certificate),
  }));
  await rm(folder, { recursive: true });
  const typical = (name) => median(rounds.map((round) => round[name]));
  return [
    { work: "`sealwright seal` on one Secret, beyond `node -e 0`", unit: "ms", ours: typical("extra"), limit: 150 },
    {
      work: "`seal` on one Secret with the binary; the floor is kubeseal",
      unit: "ms",
      ours: typical("binary"),
      floor: typical("kubeseal"),
      limit: 2,
    },
  ];
};
