import { parseDuration } from "../formats/duration.ts";
import type { RetrySettings } from "./references.ts";

// A sync that waits holds one of its store's places, and a failed one is tried again anyway.
const MAX_RETRIES = 10;
const MAX_PAUSE_MS = 5000;

export interface RetryPlan {
  retries: number;
  pauseMs: number;
  /** Whether the store has `retrySettings`. */
  isStated: boolean;
}

export function retryPlan(settings: RetrySettings | undefined, usual: number): RetryPlan {
  return {
    isStated: settings !== undefined,
    retries: Math.min(Math.max(settings?.maxRetries ?? usual, 0), MAX_RETRIES),
    pauseMs: Math.min(parseDuration(settings?.retryInterval ?? "") ?? (settings ? 1000 : 250), MAX_PAUSE_MS),
  };
}
