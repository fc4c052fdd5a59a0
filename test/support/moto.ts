import { tmpdir } from "node:os";
import { answers, cleanEnvironment, Daemon } from "../../src/sandbox/daemon.ts";
import { freePort, LOOPBACK } from "../../src/sandbox/ports.ts";
import { findProgram } from "../../src/sandbox/programs.ts";

/** Starts the AWS emulator. `env` points an SDK, or the operator, at it and at nothing else. */
export async function startMoto() {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const daemon = new Daemon("moto", await findProgram("moto_server"), ["-H", LOOPBACK, "-p", String(port)], {
    ...cleanEnvironment(tmpdir()),
    AWS_EC2_METADATA_DISABLED: "true",
  });
  await daemon.ready(() => answers(`${url}/moto-api/`));
  return {
    url,
    env: { AWS_ENDPOINT_URL: url, AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true" },
    logs: () => daemon.output,
    stop: () => daemon.stop("SIGKILL"),
  };
}
