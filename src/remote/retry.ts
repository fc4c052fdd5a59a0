import { parseDuration } from "../formats/duration.ts";
import type { RetrySettings } from "./references.ts";

// A sync that waits holds one of its store's places, and a failed one is tried again anyway.
const MAX_RETRIES = 10;
const MAX_PAUSE_MS = 5000;

export function retryPlan(settings: RetrySettings | undefined, usual: number): { retries: number; pauseMs: number } {
  return {
    retries: Math.min(Math.max(settings?.maxRetries ?? usual, 0), MAX_RETRIES),
    pauseMs: Math.min(parseDuration(settings?.retryInterval ?? "") ?? 1000, MAX_PAUSE_MS),
  };
}
