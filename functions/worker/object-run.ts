import { readSelected } from "../../kube/reader.ts";
import type { ObjectContext } from "../../operator/context.ts";
import { finalizerOf, type ObjectController } from "../../operator/controller.ts";
import { messageOf, OwnershipError, TerminalError } from "../../operator/errors.ts";
import { type KubeObject, refOf } from "../../operator/object.ts";
import type { Resource } from "../../operator/resource.ts";
import type { Result } from "../../operator/result.ts";
import type { KeyRecord } from "../../queue/records.ts";
import { type Run, RunContext } from "./context.ts";
import { Children } from "./owned.ts";

/** What a run learns as it goes. It is recorded even if the run then fails. */
export interface Findings extends Omit<KeyRecord, "runs"> {
  gone?: boolean;
  /** Its gate was closed, so nothing was learned, and all that was known of it still holds. */
  gated?: boolean;
  /** It is being deleted, so its record should expire even if no event says that it has gone. */
  leaving?: boolean;
}

/** More than any controller needs to step through its phases. */
const LOOP_ECHOES = 20;

class ObjectRunContext extends RunContext implements ObjectContext {
  readonly #kind: Resource;
  readonly #generation: number | undefined;
  readonly #children: () => Children;
  /** The latest copy that we know of, so that a second write does not begin with a conflict. */
  stored: KubeObject;

  constructor(
    run: Run,
    controller: ObjectController,
    stored: KubeObject,
    earlier: KeyRecord | undefined,
    findings: Findings,
  ) {
    super(run);
    this.stored = stored;
    this.stateOwner = stored.metadata.uid;
    this.#kind = controller.for;
    this.#generation = stored.metadata.generation;
    let children: Children | undefined;
    this.#children = () => {
      children ??= new Children(run.runtime, controller, this.client, stored, earlier?.applied);
      findings.applied = children.applied;
      return children;
    };
  }

  readonly status = async (status: object): Promise<void> => {
    this.stored =
      (await this.client.writeStatus(this.#kind, this.stored, status, this.#generation)) ??
      this.stored;
  };

  readonly own = <Child extends KubeObject>(
    kind: Resource<Child>,
    object: unknown,
    options?: { exact?: readonly string[] },
  ): Promise<Child> => this.#children().own(kind, object, options?.exact) as Promise<Child>;

  readonly adopt = (kind: Resource, object: KubeObject): Promise<void> =>
    this.#children().adopt(kind, object);

  readonly prune = (keep?: (object: KubeObject) => boolean): Promise<void> =>
    this.#children().prune(keep);
}

/** The object, if it exists and is this controller's business. */
async function read(
  ctx: RunContext,
  controller: ObjectController,
): Promise<KubeObject | undefined> {
  const { for: kind, filter = {}, finalize } = controller;
  const ref = refOf(ctx.key);
  if (
    (filter.namespace ?? ref.namespace) !== ref.namespace ||
    (filter.name ?? ref.name) !== ref.name
  )
    return undefined;
  const source = { kind, selector: { labels: filter.labels }, metadataOnly: false };
  const selected = await readSelected(ctx.client, source, ref);
  if (selected || !filter.labels || !finalize) return selected;
  const outside = await ctx.client.get(kind, ref);
  return outside?.metadata.deletionTimestamp ? outside : undefined;
}

/** Authors get their own copy of the status, so that editing it cannot make a write look needless. */
function forAuthor(object: KubeObject): KubeObject {
  return "status" in object
    ? ({ ...object, status: structuredClone(object.status) } as KubeObject)
    : object;
}

async function finalize(controller: ObjectController, ctx: ObjectRunContext): Promise<Result> {
  const finalizer = finalizerOf(controller);
  if (!controller.finalize || !ctx.stored.metadata.finalizers?.includes(finalizer)) return;
  let object = ctx.stored;
  try {
    object = controller.for.parse(object);
  } catch (error) {
    ctx.log.warn(`Finalizing it as stored. ${messageOf(error)}`);
  }
  const result = await controller.finalize(forAuthor(object), ctx);
  if (result?.requeueAfterMs !== undefined) return result;
  await ctx.client.removeFinalizer(controller.for, ctx.stored, finalizer);
}

/**
 * A deletion that was under way when the finalizer went on ignores it. This run then holds the last
 * copy of the object, and so the only chance to undo what it has just done.
 */
async function finalizeIfSnatched(
  controller: ObjectController,
  object: KubeObject,
  ctx: ObjectRunContext,
): Promise<void> {
  const now = await ctx.client.getMetadata(controller.for, object.metadata);
  if (now?.metadata.uid === object.metadata.uid) return;
  ctx.log.warn("It was deleted just as its finalizer went on, so its cleanup gets one attempt");
  await controller.finalize?.(forAuthor(object), ctx);
}

/** A status that differs on every run, under a predicate that lets status through, never comes to rest. */
async function noteEcho(
  ctx: ObjectRunContext,
  read: KubeObject,
  earlier: KeyRecord | undefined,
  findings: Findings,
): Promise<void> {
  const [from, to] = [read.metadata.resourceVersion, ctx.stored.metadata.resourceVersion];
  if (from === to) return;
  findings.wrote = to;
  if (ctx.cause !== "watch" || earlier?.wrote !== from) return;
  findings.echoes = (earlier?.echoes ?? 0) + 1;
  if (findings.echoes % 1000 !== LOOP_ECHOES) return;
  const message = `Each run changes the status, and so wakes the next: ${findings.echoes} in a row. Keep values such as the time out of the status, or let the controller's \`filter.when\` ignore status.`;
  ctx.log.warn(message);
  await ctx.event(read, { type: "Warning", reason: "ReconcileLoop", message });
}

/** Reads one object, and reconciles it, finalizes it or notes that it is gone. */
export async function runObject(
  run: Run,
  controller: ObjectController,
  earlier: Promise<KeyRecord | undefined>,
  findings: Findings,
): Promise<Result> {
  const plain = new RunContext(run);
  const [first, record] = await Promise.all([read(plain, controller), earlier]);
  findings.uid = first?.metadata.uid;
  findings.gone = !first;
  findings.leaving = first?.metadata.deletionTimestamp !== undefined;
  run.lock.check();
  if (!first) return controller.gone?.(plain.key, plain);
  try {
    if (first.metadata.deletionTimestamp)
      return await finalize(
        controller,
        new ObjectRunContext(run, controller, first, record, findings),
      );
    let object = controller.for.parse(first);
    let stored: KubeObject | undefined = first;
    if (controller.finalize) {
      stored = await plain.client.addFinalizer(controller.for, first, finalizerOf(controller));
      // It began to go meanwhile, which wakes it again.
      if (!stored || stored.metadata.deletionTimestamp) return;
      if (stored !== first) object = controller.for.parse(stored);
    }
    const ctx = new ObjectRunContext(run, controller, stored, record, findings);
    try {
      const result = await controller.reconcile(forAuthor(object), ctx);
      await noteEcho(ctx, stored, record, findings);
      return result;
    } finally {
      if (stored !== first) await finalizeIfSnatched(controller, object, ctx);
    }
  } catch (error) {
    // Other errors stay out of Events, which more people can read than the logs.
    if (error instanceof TerminalError || error instanceof OwnershipError)
      await plain.event(first, {
        type: "Warning",
        reason: "ReconcileFailed",
        message: error.message,
      });
    throw error;
  }
}
