import * as z from "zod";
import { qualifiedName, type Resource } from "./objects.ts";

export interface PrinterColumn {
  name: string;
  type: "string" | "integer" | "boolean" | "date";
  jsonPath: string;
  priority?: number;
}

/** A custom resource as a feature declares it. */
export interface Definition {
  resource: Resource;
  /** The object without `apiVersion`, `kind` and `metadata`. Loose objects and `z.unknown()` keep unknown fields. */
  schema: z.ZodType;
  /** Served beside `resource.version` with the same schema, which needs no conversion. */
  otherVersions?: readonly string[];
  /**
   * The status of an object that no controller has judged yet. Flux takes an object with no status for healthy. It must
   * be something that the replaced tool's controller overwrites too, since that may be the one that serves the object.
   */
  initialStatus?: object;
  /** For a kind that gives its Secret a type. The admission policy that refuses a change of type is made from it. */
  secretType?: {
    field: string;
    /** Where else than in its own metadata the object may carry `sealwright.dev/recreate`. */
    metadata?: string[];
    /** Leaving the type out keeps the live one, and so is never a change. */
    unsetKeeps?: boolean;
  };
  shortNames?: readonly string[];
  categories?: readonly string[];
  columns?: readonly PrinterColumn[];
}

/** The part of OpenAPI that CRDs use. */
export interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  enum?: unknown[];
  default?: unknown;
  anyOf?: Schema[];
  "x-kubernetes-preserve-unknown-fields"?: boolean;
  [keyword: string]: unknown;
}

/** Reduces a JSON Schema to the structural form that the API server demands. */
function structural(schema: Schema): Schema {
  const { propertyNames, additionalProperties, properties, items, anyOf, oneOf, allOf, ...result } = schema;
  for (const bound of ["minimum", "maximum"])
    if (Math.abs(Number(result[bound])) === Number.MAX_SAFE_INTEGER) result[bound] = undefined;
  const open = typeof additionalProperties === "object" ? additionalProperties : undefined;
  if (items) result.items = structural(items);
  if (properties && Object.keys(properties).length > 0)
    result.properties = Object.fromEntries(
      Object.entries(properties).map(([name, field]) => [name, structural(field)]),
    );
  if (open?.type && !properties) result.additionalProperties = structural(open);
  else if (open ?? !result.type) result["x-kubernetes-preserve-unknown-fields"] = true;
  return result;
}

/** On our CRDs, it repeats the schema's description. The two differ once another tool's schema is applied over ours. */
export const OUR_SCHEMA = "sealwright.dev/schema";

/** The CustomResourceDefinition of a declared resource. */
export function crdOf(definition: Definition) {
  const { resource, schema, initialStatus, otherVersions = [], shortNames, categories, columns } = definition;
  const body = structural(
    z.toJSONSchema(schema, { target: "openapi-3.0", io: "input", unrepresentable: "any" }) as Schema,
  );
  body.description ??= `A ${resource.kind}.`;
  if (body.properties?.status) body.properties.status.default = initialStatus;
  const envelope = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } };
  const { group, kind, plural } = resource;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: qualifiedName(resource), annotations: { [OUR_SCHEMA]: body.description } },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames, categories },
      scope: resource.namespaced ? "Namespaced" : "Cluster",
      versions: [resource.version, ...otherVersions].map((name) => ({
        name,
        served: true,
        storage: name === resource.version,
        subresources: body.properties?.status ? { status: {} } : undefined,
        additionalPrinterColumns: columns,
        schema: { openAPIV3Schema: { ...body, properties: { ...envelope, ...body.properties } } },
      })),
    },
  };
}
