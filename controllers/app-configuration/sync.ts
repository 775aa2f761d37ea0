import { withStore } from "./failover.ts";
import { decodeFile, encodeFile, toDocument, toData } from "./formats.ts";
import { buildSecrets } from "./secrets.ts";
import {
  type Content,
  FLAGS_KEY,
  flagSelectors,
  keySelectors,
  readContent,
  readFlags,
} from "./select.ts";
import type { JsonObject } from "./json.ts";
import type { Run, Synced } from "./state.ts";
import type { Store } from "./store.ts";
import { type Target, Targets } from "./targets.ts";
import { nextDueTimes, type Timer } from "./timers.ts";

/** Which timers refreshed their part, and whether the store or a vault had a say at all. */
export type Outcome = Partial<Record<Timer | "checked", boolean>>;

/** What one visit to the store found. A part is absent when it has not changed. */
interface Reading {
  sentinels?: Synced["sentinels"];
  content?: Content;
  flags?: { section: JsonObject; pages: Synced["flagPages"] };
}

function isDue(run: Run, last: Synced | undefined, timer: Timer): boolean {
  return (last?.due[timer] ?? Infinity) <= run.startedAt;
}

/** Reads everything if there is no `last`, and otherwise what a due poll finds changed. */
async function read(run: Run, store: Store, last: Synced | undefined): Promise<Reading> {
  const { spec } = run.provider;
  const reading: Reading = {};
  if (!last || isDue(run, last, "configuration")) {
    const { enabled, monitoring } = spec.configuration?.refresh ?? {};
    // Sentinels come before the data, so that an edit between the two shows at the next poll.
    const sentinels =
      enabled && monitoring && (await store.sentinelEtags(monitoring.keyValues, last?.sentinels));
    const changed =
      !last ||
      (sentinels
        ? sentinels.some((etag, index) => etag !== last.sentinels[index])
        : await store.changed(keySelectors(spec), last.keyPages));
    if (sentinels) reading.sentinels = sentinels;
    if (changed) reading.content = await readContent(store, spec, run.ctx.log);
  }
  if (spec.featureFlag && (!last || isDue(run, last, "featureFlag"))) {
    const selectors = flagSelectors(spec);
    if (!last || (await store.changed(selectors, last.flagPages)))
      reading.flags = await readFlags(store, selectors);
  }
  return reading;
}

/** Settings and flags share a file but not a timer, so the part that was not read comes from `kept`. */
function configMapData(
  { provider: { spec } }: Run,
  { content, flags }: Reading,
  kept: Target["data"],
): Target["data"] {
  const options = spec.target.configMapData;
  if (!spec.featureFlag || !options) return content ? toData(content.values, options) : kept;
  if (!content && !flags) return kept;
  const old = (): JsonObject => decodeFile(kept, options);
  const document = content ? toDocument(content.values, options) : old();
  document.set(FLAGS_KEY, flags?.section ?? old().get(FLAGS_KEY) ?? null);
  return encodeFile(document, options);
}

/** Brings the targets up to date with as few requests as the saved state allows. */
export async function sync(run: Run): Promise<Outcome> {
  const { spec } = run.provider;
  const targets = new Targets(run);
  const saved = run.state.synced;
  const name = spec.target.configMapName;
  // First, so that a name which is taken costs the store nothing.
  const configMap = await targets.live("ConfigMap", name);
  const last = saved?.inputs === run.inputs && (await targets.intact()) ? saved : undefined;

  const polls = !last || isDue(run, last, "configuration") || isDue(run, last, "featureFlag");
  const reading = polls ? await withStore(run, (store) => read(run, store, last)) : {};
  const { content, flags } = reading;
  const references = content?.references ?? last?.references ?? [];
  const vaultsDue = isDue(run, last, "secret");
  const data = configMapData(run, reading, configMap?.data ?? {});
  const reread = content ? "all" : vaultsDue ? "latest" : "none";
  const secrets = await buildSecrets(run, references, reread, targets);

  const written = await targets.write([{ kind: "ConfigMap", name, data }, ...secrets]);
  if (content) await targets.prune(written);
  run.state.synced = {
    inputs: run.inputs,
    targets: written,
    sentinels: reading.sentinels ?? last?.sentinels ?? [],
    keyPages: content?.pages ?? last?.keyPages ?? [],
    flagPages: flags?.pages ?? last?.flagPages ?? [],
    references,
    due: nextDueTimes(spec, last?.due ?? {}, run.startedAt),
  };
  return {
    checked: polls || vaultsDue,
    configuration: !!last && !!content,
    featureFlag: !!last && !!flags,
    secret: vaultsDue,
  };
}
