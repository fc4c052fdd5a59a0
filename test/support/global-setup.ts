import { CATALOG, type Program } from "../../src/sandbox/catalog.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { keepCrds } from "./crds.ts";
import { startLender } from "./lender.ts";
import { findPostgres } from "./postgres.ts";
import { output, ROOT, run } from "./run.ts";
import { switchProcessesLessOften } from "./scheduling.ts";

/** Builds dist/. `npm test` and `npm run test:binary` also fetch the programs here, where no test's clock is running. */
export default async function setup() {
  await switchProcessesLessOften();
  await output(run(process.execPath, [`${ROOT}scripts/build.js`]));
  if (["test", "test:binary"].includes(process.env.npm_lifecycle_event))
    for (const program of Object.keys(CATALOG))
      await (program === "postgres" ? findPostgres() : findProgram(program as Program));
  const endings = [await keepCrds(), await startLender()];
  return async () => void (await Promise.all(endings.map((end) => end())));
}
