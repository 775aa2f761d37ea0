import {
  control as act,
  type Control,
  DONE_WORDS,
  reconcileNow,
} from "../functions/dashboard/actions.ts";
import { overviewOf, stateWords } from "../functions/dashboard/overview.ts";
import { type Timeline, timelineOf } from "../functions/dashboard/timeline.ts";
import { CAUSE_WORDS, OUTCOME_WORDS, relative } from "../functions/dashboard/words.ts";
import { readSettings, runtimeSettings } from "../functions/settings.ts";
import { span } from "../operator/duration.ts";
import { SetupError } from "../operator/errors.ts";
import { keyOf, refOf } from "../operator/object.ts";
import { findStore } from "../queue/find.ts";
import type { Store } from "../queue/store.ts";
import { controllersFor, findSubject, lookupWords, type Subject } from "./subjects.ts";
import { formatTable, printable, shortened } from "./table.ts";

export interface InspectFlags extends Record<string, unknown> {
  name?: string;
  namespace?: string;
  json?: boolean;
}

/** Runs a command against Redis, and prints its facts as JSON or its text. */
async function answer(
  flags: InspectFlags,
  command: (store: Store) => Promise<[facts: unknown, text: string[]]>,
): Promise<void> {
  const { redisUrl: url, redisCa: ca } = readSettings(
    runtimeSettings.pick({ redisUrl: true, redisCa: true }),
    flags,
    process.env,
  );
  const store = await findStore({ url, ca }, flags.name ?? process.env.KUBELOOP_NAME);
  const [facts, text] = await command(store).finally(() => store.close());
  console.log(flags.json ? JSON.stringify(facts, null, 2) : text.filter(Boolean).join("\n\n"));
}

export function status(flags: InspectFlags): Promise<void> {
  return answer(flags, async (store) => {
    const overview = await overviewOf(store);
    const { controllers, workers, failing } = overview;
    const watches = controllers.flatMap(({ name, watches: own }) =>
      own.map((watch) => ({ name, ...watch })),
    );
    const text = [
      overview.trouble ?? "",
      formatTable(controllers, {
        CONTROLLER: (c) => c.name,
        KIND: (c) => c.kind,
        WAITING: (c) => c.waiting,
        RUNNING: (c) => c.running,
        DELAYED: (c) => c.delayed,
        FAILING: (c) => c.failing,
        STATE: stateWords,
      }),
      watches.length > 0
        ? formatTable(watches, {
            WATCH: (w) => `${w.kind} ${w.selector}`,
            CONTROLLER: (w) => w.name,
            OBJECTS: (w) => w.objects,
            CONTACT: (w) => (w.contactAt ? relative(w.contactAt) : undefined),
            HOLDER: (w) => w.problem ?? w.holder ?? "no bridge",
          })
        : "",
      workers.length > 0
        ? formatTable(workers, {
            WORKER: (w) => w.id,
            BUILD: (w) => w.build,
            STARTED: (w) => relative(w.startedAt),
            JOBS: (w) => w.running,
          })
        : "No worker is alive.",
      failing.length > 0
        ? formatTable(failing, {
            "LATEST FAILURES": (f) => `${f.controller}/${f.key}`,
            FAILURES: (f) => f.last?.failures,
            ERROR: (f) => shortened(f.last?.error, 120),
          })
        : "",
    ];
    return [overview, text];
  });
}

/** Accepts `kind/name` and `kind name`, as kubectl does. */
async function subjectOf(
  store: Store,
  first: string,
  second: string | undefined,
  { namespace = "default" }: InspectFlags,
): Promise<Subject> {
  const { namespace: typed, name } =
    second === undefined ? refOf(first) : { namespace: first, name: second };
  if (!typed || !name)
    throw new SetupError(
      `Name one object as kind/name, or one key as controller/key. "${first}" has no name.`,
    );
  const subject = await findSubject(store, typed, name, namespace);
  if (subject.keys.length > 0 || !subject.object) return subject;
  const { kind, ref } = subject.object;
  if (subject.lookups.length > 0)
    throw new SetupError(`${kind.kind} ${keyOf(ref)} is watched. ${lookupWords(subject)}`);
  throw new SetupError(
    `${kind.kind} ${keyOf(ref)} wakes no controller: it does not exist, or the operator neither owns nor watches it. \`kubeloop status\` shows what is watched.`,
  );
}

function describe({ controller, kind, key, summary, error, obstacles, runs }: Timeline): string[] {
  const head = [
    `${kind ?? "Key"} ${key}, controller ${controller}`,
    summary,
    ...(error ? [`Error: ${error}`] : []),
    ...obstacles,
  ];
  const table = formatTable(runs, {
    STARTED: (run) => relative(run.startedAt),
    "WOKEN BY": (run) => CAUSE_WORDS[run.cause],
    TOOK: (run) => span(run.durationMs),
    OUTCOME: (run) => OUTCOME_WORDS[run.outcome],
    FAILURES: (run) => run.failures,
    WORKER: (run) => run.worker,
    ERROR: (run) => shortened(run.error, 60),
  });
  return [head.map(printable).join("\n"), runs.length > 0 ? table : ""];
}

/** When a key has no history, the usual cause is the wrong namespace. */
async function elsewhere(store: Store, { controller, key, state }: Timeline): Promise<string> {
  if (state !== "unknown") return "";
  const similar = await store.history.searchKeys(controller, refOf(key).name, 5);
  return similar.length > 0
    ? printable(
        `These have run: ${similar.map((match) => match.key).join(", ")}. Choose a namespace with -n.`,
      )
    : "";
}

export function why(first: string, second: string | undefined, flags: InspectFlags): Promise<void> {
  return answer(flags, async (store) => {
    const subject = await subjectOf(store, first, second, flags);
    const { keys, object, lookups } = subject;
    const timelines = await Promise.all(keys.map(({ info, key }) => timelineOf(store, info, key)));
    const [primary] = keys;
    const named =
      object ?? (primary?.info.for && { kind: primary.info.for, ref: refOf(primary.key) });
    // Redis cannot tell how one of a key's many objects fared, nor what a requeue is waiting for.
    const untold = keys.some(
      ({ info }, position) => info.type === "keyed" || timelines[position]?.state === "scheduled",
    );
    const own =
      named && untold
        ? await (await import("./own-words.ts")).ownWords(store, named.kind, named.ref)
        : undefined;
    const ownLines = [
      ...Object.entries(own?.status ?? {}).map(
        ([field, value]) =>
          `status.${field}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
      ),
      ...(own?.warnings ?? []).map((warning) => `Warning ${warning}`),
      ...(object
        ? [
            `${object.kind.kind} ${keyOf(object.ref)} is handled through ${keys.length > 1 ? "these keys" : "this key"}:`,
          ]
        : []),
    ];
    const hints = await Promise.all(timelines.map((timeline) => elsewhere(store, timeline)));
    if (timelines.every(({ state }) => state === "unknown")) process.exitCode = 1;
    return [
      { ...own, keys: timelines, lookups },
      [
        ownLines.map(printable).join("\n"),
        ...timelines.flatMap(describe),
        ...hints,
        lookupWords(subject),
      ],
    ];
  });
}

export function reconcile(
  first: string,
  second: string | undefined,
  flags: InspectFlags,
): Promise<void> {
  return answer(flags, async (store) => {
    const subject = await subjectOf(store, first, second, flags);
    const { keys } = subject;
    const lines = keys.map(async ({ info, key }) => {
      const before = await timelineOf(store, info, key);
      await reconcileNow(store, info, key);
      const unseen =
        before.state === "unknown" ? [before.summary, await elsewhere(store, before)] : [];
      return [`${DONE_WORDS.reconcile} ${key} in ${info.name}.`, ...unseen, ...before.obstacles]
        .filter(Boolean)
        .map(printable)
        .join("\n");
    });
    return [
      { done: "reconcile", keys: keys.map(({ info, key }) => ({ controller: info.name, key })) },
      [...(await Promise.all(lines)), lookupWords(subject)],
    ];
  });
}

export function control(action: Control, typed: string[], flags: InspectFlags): Promise<void> {
  return answer(flags, async (store) => {
    const catalog = await store.presence.catalog();
    const chosen =
      typed.length > 0 ? typed.flatMap((name) => controllersFor(catalog, name)) : catalog;
    const controllers = [...new Set(chosen.map(({ name }) => name))];
    await Promise.all(controllers.map((name) => act(store, action, name)));
    return [{ done: action, controllers }, [`${DONE_WORDS[action]} ${controllers.join(", ")}.`]];
  });
}
