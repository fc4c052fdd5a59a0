import { describe } from "vitest";
import { externalSecrets } from "./suite.ts";

describe("on our CRDs", () => externalSecrets("ours"));
