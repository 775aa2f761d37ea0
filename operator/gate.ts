import type { Context } from "./context.ts";
import type { KubeObject } from "./object.ts";
import type { Permission } from "./rbac.ts";
import type { Resource } from "./resource.ts";

/** A gate's verdict. When it cannot be told, throw: nothing changes, and the gate is asked again with backoff. */
export type Answer<Subject = undefined> =
  { answer: "yes"; subject: Subject } | { answer: "no"; reason: string };

/** It holds. Name the object that makes it so, and its replacement will deregister everything. */
export function yes(): Answer;
export function yes<Subject extends KubeObject>(subject: Subject): Answer<Subject>;
export function yes(subject?: KubeObject): Answer<KubeObject | undefined> {
  return { answer: "yes", subject };
}

/** It does not hold. The reason shows in `kubeloop status`. */
export function no(reason: string): Answer<never> {
  return { answer: "no", reason };
}

export interface GateOptions<Subject> {
  /** The gate runs as a controller of this name. */
  name: string;
  /** Any change to an object of these kinds asks the gate again. So does every fifth minute. */
  watches?: readonly Resource[];
  rbac?: readonly Permission[];
  check(ctx: Context): Promise<Answer<Subject>>;
}

/** What one controller adds to the gate that it stands behind. */
interface GateTerms<Subject> {
  /**
   * Asked every 2 s while the gate is open, until it says yes, and then not again. The controller's
   * kinds must be served too, which needs no code.
   */
  ready?(subject: Subject, ctx: Context): Answer<unknown> | Promise<Answer<unknown>>;
  /**
   * Runs when the gate closes, until it succeeds. It also runs when the gate is found closed and
   * Redis has no record of it, so it must be safe to repeat.
   */
  cleanup?(ctx: Context): Promise<void>;
}

/** The value of a controller's `gate`. */
export interface Gated extends GateTerms<KubeObject | undefined> {
  gate: GateOptions<KubeObject | undefined>;
}

/** Use it as a controller's `gate` directly, or add that controller's own terms with `with`. */
export interface Gate<Subject> extends Gated {
  with(terms: GateTerms<Subject>): Gated;
}

/**
 * Defines a condition for controllers to run. Behind a closed gate they watch nothing and run
 * nothing; when it opens, they reconcile every object.
 */
export function defineGate<Subject extends KubeObject | undefined>(
  gate: GateOptions<Subject>,
): Gate<Subject> {
  return { gate, with: (terms) => ({ gate, ...terms }) };
}
