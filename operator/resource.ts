import * as z from "zod";
import { describeIssues, SetupError, TerminalError } from "./errors.ts";
import { apiVersionOf, type Condition, type Draft, type KubeObject, keyOf } from "./object.ts";

/** Where a kind lives in the API. */
export interface KindOptions {
  /** Empty for the core group. */
  group: string;
  version: string;
  kind: string;
  /** Default: the kind in lower case, with an English plural ending. */
  plural?: string;
  /** Default: `Namespaced`. */
  scope?: "Namespaced" | "Cluster";
  shortNames?: readonly string[];
}

/** A column of `kubectl get`. */
interface Column {
  name: string;
  jsonPath: string;
  /** Default: `string`. */
  type?: "string" | "integer" | "number" | "boolean" | "date";
  /** Above 0, it shows only with `-o wide`. */
  priority?: number;
}

/** The schemas and options from which a CustomResourceDefinition is generated. */
export interface CrdOptions {
  spec?: z.ZodType;
  /** Gives the kind a status subresource. Every field of it is optional in the stored object. */
  status?: z.ZodObject;
  /** Fields beside `spec`, for the rare kind that keeps its data at the top level. */
  topLevel?: z.ZodObject;
  /**
   * Adds `conditions` and `observedGeneration` to the status, and keeps the latter current on each
   * status write. Default: true. Turn it off to match a status that someone else designed.
   */
  standardStatus?: boolean;
  columns?: readonly Column[];
  categories?: readonly string[];
  /** Up to 8 fields such as `spec.tenant` that a list's `fieldSelector` may name. It needs Kubernetes 1.31. */
  selectableFields?: readonly string[];
  /** Further versions that are served, unconverted, with the same schema. */
  alsoServes?: readonly string[];
  /** Someone else installs the CRD: use the schemas for types and validation only. */
  external?: boolean;
}

/** A kind of object: where it lives, its stored type `T`, and the type `Input` that you write. */
export interface Resource<T extends KubeObject = KubeObject, Input = unknown>
  extends Required<KindOptions> {
  apiVersion: string;
  /** True unless Kubernetes itself defines the kind. */
  custom: boolean;
  /** Present when the kind was defined from zod. */
  crd?: CrdOptions;
  /**
   * Checks a stored object against the schema and applies its defaults.
   * @throws TerminalError naming the object and each bad field.
   */
  parse(object: KubeObject): T;
  /** Carries the type only. */
  readonly "~input"?: Input;
}

/** The stored type of a resource: `ObjectOf<typeof Website>`. */
export type ObjectOf<R> = R extends Resource<infer T> ? T : never;

/** `deployments.apps`, or `pods`: the name that kubectl and RBAC messages use. */
export function qualifiedName(kind: Pick<Resource, "group" | "plural">): string {
  return kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
}

function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(s|x|z|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
}

/**
 * Describes a kind that already exists, by its TypeScript type alone. Nothing is validated, and no
 * CRD is generated.
 */
export function existingResource<T extends KubeObject = KubeObject>(
  options: KindOptions,
): Resource<T, Draft<T>> {
  const { group, version, kind } = options;
  return {
    group,
    version,
    kind,
    plural: options.plural ?? pluralOf(kind),
    scope: options.scope ?? "Namespaced",
    shortNames: options.shortNames ?? [],
    apiVersion: apiVersionOf(options),
    custom: group.includes(".") && !KUBERNETES_GROUP.test(group),
    parse: (object) => object as T,
  };
}

const KUBERNETES_GROUP =
  /^(admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io$/;

type StandardStatus<O> = O extends { standardStatus: false }
  ? unknown
  : { conditions?: Condition[]; observedGeneration?: number };

type Stored<O> = KubeObject &
  (O extends { spec: infer S } ? { spec: z.output<S> } : unknown) &
  (O extends { topLevel: infer S } ? z.output<S> : unknown) &
  (O extends { status: infer S } ? { status?: Partial<z.output<S>> & StandardStatus<O> } : unknown);

type Written<O> = Draft<KubeObject> &
  (O extends { spec: infer S } ? { spec: z.input<S> } : unknown) &
  (O extends { topLevel: infer S } ? z.input<S> : unknown);

const names = z.object({
  group: z.string().regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, 'must be a domain, such as "example.com"'),
  version: z.string().regex(/^[a-z]([a-z0-9-]*[a-z0-9])?$/, 'must look like "v1" or "v1alpha1"'),
  kind: z.string().regex(/^[A-Z][A-Za-z0-9]*$/, 'must be in PascalCase, such as "Website"'),
});

/**
 * Defines a custom resource. Its types, its CRD and its validation all come from the schemas.
 *
 * @example
 * const Website = defineResource({
 *   group: "example.com", version: "v1", kind: "Website",
 *   spec: z.object({ host: z.string(), replicas: z.int().min(0).default(1) }),
 *   status: z.object({ url: z.string() }),
 * });
 */
export function defineResource<const O extends KindOptions & CrdOptions>(
  options: O,
): Resource<Stored<O>, Written<O>> {
  const named = names.safeParse(options);
  if (!named.success) {
    throw new SetupError(`Resource ${options.kind}: ${describeIssues(named.error)}.`);
  }
  const { spec, topLevel } = options;
  const body = z.object({ ...topLevel?.shape, ...(spec && { spec }) });
  return {
    ...existingResource(options),
    "~input": undefined,
    custom: true,
    crd: options,
    parse(object) {
      const result = body.safeParse(spec ? { spec: {}, ...object } : object);
      if (result.success) return { ...object, ...result.data } as Stored<O>;
      throw new TerminalError(
        `${options.kind} ${keyOf(object.metadata)} is invalid: ${describeIssues(result.error)}`,
      );
    },
  };
}
