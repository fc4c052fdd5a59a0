import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { strings } from "../../../remote/references.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.lazy(() =>
  z.object({ data: strings.optional().describe("The keys and their values."), controller: z.string().optional() }),
);

export const fakeGenerator: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "Fake",
  plural: "fakes",
  field: "fakeSpec",
  schema,
  isConstant: true,
  issuerOf: ({ data }) => [data],
  generate: ({ data = {} }) =>
    Promise.resolve({ values: mapValues(Object.entries(data), (text) => Buffer.from(text)) }),
};
