export { freePort } from "../../src/sandbox/ports.ts";
export { parseYaml, readCrds, startCluster, startOperator, type Cluster } from "./cluster.ts";
export { eventually } from "./eventually.ts";
export { startMoto } from "./moto.ts";
export { output, pathWith, ROOT, run, SEALWRIGHT, sealwright } from "./run.ts";
export { idle, isHealthyToFlux, metric } from "./observe.ts";
export { base64Of, gone, secretWith, textOf } from "./secrets.ts";
export { startApiProxy, startProxy } from "./proxy.ts";
export { onBothCrds } from "./suites.ts";
