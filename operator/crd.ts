import * as z from "zod";
import { SetupError } from "./errors.ts";
import { type CrdOptions, qualifiedName, type Resource } from "./resource.ts";
import { type Schema, structuralSchema } from "./structural-schema.ts";

const standardStatus = {
  observedGeneration: z.int().describe("The generation that this status describes."),
  conditions: z
    .array(
      z.object({
        type: z.string(),
        status: z.enum(["True", "False", "Unknown"]),
        reason: z.string(),
        message: z.string(),
        lastTransitionTime: z.string().meta({ format: "date-time" }),
        observedGeneration: z.int().optional(),
      }),
    )
    .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] }),
};

function rootSchema(kind: string, crd: CrdOptions): Schema {
  const root = structuralSchema(crd.topLevel ?? z.object({}), kind);
  const properties: Record<string, Schema> = {
    apiVersion: { type: "string" },
    kind: { type: "string" },
    metadata: { type: "object" },
    ...root.properties,
  };
  const required = [...(root.required ?? [])];
  if (crd.spec) {
    properties.spec = structuralSchema(crd.spec, `${kind}.spec`);
    if (properties.spec.required?.length) required.push("spec");
    // The API server applies field defaults only inside an object that exists.
    else if (crd.spec.safeParse({}).success) properties.spec.default ??= {};
  }
  if (crd.status) {
    const status = structuralSchema(crd.status, `${kind}.status`);
    const standard = structuralSchema(
      z.object(crd.standardStatus === false ? {} : standardStatus),
      kind,
    );
    const fields = { ...standard.properties, ...status.properties };
    const { required: _required, ...optional } = status;
    properties.status = { ...optional, properties: fields };
  }
  return { ...root, properties, ...(required.length > 0 && { required }) };
}

/** A Kubernetes object as it is written to a file. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  [field: string]: unknown;
}

/**
 * The CustomResourceDefinition of a resource.
 * @throws SetupError naming any field that the API server could not accept.
 */
export function crdOf(resource: Resource): Manifest {
  const { crd, kind } = resource;
  if (!crd) throw new SetupError(`${kind} has no schema. Define it with defineResource.`);
  const openAPIV3Schema = rootSchema(kind, crd);
  const columns = crd.columns && [
    ...crd.columns.map((column) => ({ type: "string", ...column })),
    { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
  ];
  const selectableFields = crd.selectableFields?.map((field) => ({ jsonPath: `.${field}` }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: qualifiedName(resource) },
    spec: {
      group: resource.group,
      scope: resource.scope,
      names: {
        kind,
        plural: resource.plural,
        singular: kind.toLowerCase(),
        ...(resource.shortNames.length > 0 && { shortNames: resource.shortNames }),
        ...(crd.categories && { categories: crd.categories }),
      },
      versions: [resource.version, ...(crd.alsoServes ?? [])].map((name) => ({
        name,
        served: true,
        storage: name === resource.version,
        ...(crd.status && { subresources: { status: {} } }),
        ...(columns && { additionalPrinterColumns: columns }),
        ...(selectableFields && { selectableFields }),
        schema: { openAPIV3Schema },
      })),
    },
  };
}
