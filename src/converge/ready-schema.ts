// The parts of a CRD that go with a `Ready` condition.
import * as z from "zod";

/** Fields of the status. */
export const readiness = {
  observedGeneration: z.int().optional().describe("The generation that this status is about."),
  conditions: z
    .array(
      z.object({
        type: z.string(),
        status: z.string(),
        reason: z.string().optional(),
        message: z.string().optional(),
        lastTransitionTime: z.iso.datetime().meta({ pattern: undefined }).optional(),
      }),
    )
    .optional(),
};

const ready = '.status.conditions[?(@.type=="Ready")]';
export const readyColumns = [
  { name: "Ready", type: "string", jsonPath: `${ready}.status` },
  { name: "Reason", type: "string", jsonPath: `${ready}.reason` },
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
] as const;

/** Flux waits for an object whose observedGeneration is not its generation. */
export const initialStatus = { observedGeneration: -1 };
