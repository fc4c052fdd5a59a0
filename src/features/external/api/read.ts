import type * as z from "zod";
import { pace } from "../../../budget/current.ts";
import { Problem } from "../../../problem.ts";
import type { Declared } from "./resources.ts";

/** Zod's messages name what was expected, and never quote what was found. */
export function parse<Spec>(schema: z.ZodType<Spec>, value: unknown, place = "spec"): Spec {
  const parsed = schema.safeParse(value ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${[place, ...path.map(String)].join(".")}: ${message}`);
  const path = parsed.error.issues[0]?.path.filter((step) => typeof step !== "symbol") ?? [];
  throw new Problem("InvalidSpec", `${faults.join("; ")}.`, [...place.split("."), ...path]);
}

/** The spec, or nothing if it is malformed: for those who only look, and leave the complaint to the reconciler. */
export const peek = <Spec>(schema: z.ZodType<Spec>, object: Declared | undefined): Spec | undefined =>
  object && schema.safeParse(object.spec).data;

/** Does the work of one entry. A failure says where it happened, ahead of its cause. */
export async function within<Result>(place: string, work: () => Result | Promise<Result>): Promise<Result> {
  await pace();
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(error.reason, `${place}: ${error.message}`);
  }
}
