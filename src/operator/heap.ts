import { subscribe } from "node:diagnostics_channel";
import { setFlagsFromString } from "node:v8";

const growBy = (percent: number) => setFlagsFromString(`--heap-growing-percent=${percent}`);

/** With memory to spare, V8 lets garbage grow to three times the live heap, and a Pod is billed for that peak. */
export function limitHeapGrowth(): void {
  growBy(50);
  // V8 refuses every code cache, Node's own too, while a flag is set. So it is lifted while scripts/loader.cjs loads a file.
  let depth = 0;
  subscribe("tracing:sealwright.load:start", () => depth++ === 0 && growBy(0));
  subscribe("tracing:sealwright.load:end", () => --depth === 0 && growBy(50));
}
