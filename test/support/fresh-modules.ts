import { vi } from "vitest";

// Helpers start servers and register hooks as they load, and must do so again for the next file.
vi.resetModules();
vi.unstubAllEnvs();
