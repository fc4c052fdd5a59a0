import { CATALOG, type Program } from "../../src/sandbox/catalog.ts";
import { findProgram } from "../../src/sandbox/programs.ts";
import { findPostgres } from "./postgres.ts";
import { output, ROOT, run } from "./run.ts";

/** Builds dist/. `npm test` also fetches the programs here, where no test's clock is running. */
export default async function setup() {
  await output(run(process.execPath, [`${ROOT}scripts/build.js`]));
  if (process.env.npm_lifecycle_event !== "test") return;
  for (const program of Object.keys(CATALOG))
    await (program === "postgres" ? findPostgres() : findProgram(program as Program));
}
