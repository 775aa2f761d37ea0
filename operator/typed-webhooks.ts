import { isDeepStrictEqual } from "node:util";
import { createPatch } from "rfc6902";
import { TerminalError } from "./errors.ts";
import type { KubeObject } from "./object.ts";
import type { Resource } from "./resource.ts";
import {
  type AdmissionContext,
  type AdmissionRequest,
  admit,
  type Operation,
  type Registration,
  ruleFor,
  type Verdict,
  type Webhook,
} from "./webhook.ts";

export interface TypedWebhookOptions extends Registration {
  /** Default: `validate-<plural>` or `mutate-<plural>`. */
  name?: string;
  /** Default: CREATE and UPDATE. */
  operations?: readonly Operation[];
}

/** Return nothing to admit, or `deny(...)` or `admit(...warnings)`. */
export type Review<Subject, T> = (
  object: Subject,
  request: AdmissionRequest<T>,
  ctx: AdmissionContext,
) => Verdict | undefined | void | Promise<Verdict | undefined | void>;

function registration(
  type: Webhook["type"],
  name: string,
  kind: Resource,
  { operations = ["CREATE", "UPDATE"], ...options }: TypedWebhookOptions,
): Omit<Webhook, "handle"> {
  return { name, ...options, type, rules: [ruleFor(kind, operations)] };
}

function bodyOf({ metadata: _metadata, ...body }: KubeObject): object {
  return body;
}

/** True when a write leaves all but metadata as it is stored. Admit those, and a new rule traps no object. */
export function onlyMetadataChanged({ object, oldObject }: AdmissionRequest): boolean {
  return !!oldObject && (!object || isDeepStrictEqual(bodyOf(object), bodyOf(oldObject)));
}

function invalid(error: unknown): Verdict {
  if (error instanceof TerminalError) return { allowed: false, code: 422, message: error.message };
  throw error;
}

/**
 * Checks writes of one kind: first against its whole schema, refinements included, then with
 * `check`. On DELETE, `check` gets the stored object.
 *
 * Tightening a rule never traps an object: metadata-only updates are admitted unchecked while it is
 * terminating or already fails its schema.
 */
export function validate<T extends KubeObject>(
  kind: Resource<T>,
  check?: Review<NoInfer<T>, NoInfer<T>>,
  options: TypedWebhookOptions = {},
): Webhook {
  return {
    ...registration("validating", `validate-${kind.plural}`, kind, options),
    handle(request, ctx) {
      const stored = request.object ?? request.oldObject;
      if (!stored) return admit();
      if (request.object?.metadata.deletionTimestamp && onlyMetadataChanged(request))
        return admit();
      let object: T;
      try {
        object = kind.parse(stored);
      } catch (error) {
        return onlyMetadataChanged(request) ? admit() : invalid(error);
      }
      const verdict = check?.(object, request as AdmissionRequest<T>, ctx);
      return verdict instanceof Promise
        ? verdict.then((answer) => answer ?? admit())
        : (verdict ?? admit());
    },
  };
}

/**
 * Edits writes of one kind. Change the object in place, and the difference is sent as a patch. It
 * runs before validation, so it sees the object as the user wrote it, plus the CRD's defaults.
 */
export function mutate<T extends KubeObject, Input>(
  kind: Resource<T, Input>,
  edit: Review<NoInfer<Input>, NoInfer<T>>,
  options: TypedWebhookOptions = {},
): Webhook {
  return {
    ...registration("mutating", `mutate-${kind.plural}`, kind, options),
    async handle(request, ctx) {
      const { object } = request;
      if (!object || object.metadata.deletionTimestamp) return admit();
      const draft = structuredClone(object);
      let verdict: Verdict;
      try {
        verdict = (await edit(draft as Input, request as AdmissionRequest<T>, ctx)) ?? admit();
      } catch (error) {
        // An edit that tripped over a malformed object should report the field, not the TypeError.
        try {
          kind.parse(object);
        } catch (schemaError) {
          return invalid(schemaError);
        }
        throw error;
      }
      return verdict.allowed ? { ...verdict, patch: createPatch(object, draft) } : verdict;
    },
  };
}
