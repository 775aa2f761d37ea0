import type { Logger } from "../../operator/index.ts";
import { quote, SyncError } from "./errors.ts";
import type { Value } from "./formats.ts";
import { type Json, type JsonObject, parseJson } from "./json.ts";
import { isPathSegment } from "./names.ts";
import { NO_LABEL, type Selector, type Spec } from "./provider.ts";
import type { Reference } from "./state.ts";
import type { Setting, Store } from "./store.ts";

/** Where feature flags go in the file. */
export const FLAGS_KEY = "feature_management";
const FLAG_PREFIX = ".appconfig.featureflag/";
const TYPE_TAG = ".kubernetes.secret.type";
export const TLS_TYPE = "kubernetes.io/tls";
const MAX_REFERENCES = 1000;

const FLAG = "application/vnd.microsoft.appconfig.ff+json;charset=utf-8";
const VAULT_REFERENCE = "application/vnd.microsoft.appconfig.keyvaultref+json;charset=utf-8";
const SNAPSHOT_REFERENCE =
  'application/json; profile="https://azconfig.io/mime-profiles/snapshot-ref"; charset=utf-8';
const JSON_TYPE = /^application\/([^;]+\+)?json\s*(;|$)/;

/** The selected settings by trimmed key, in the order in which they won. */
export interface Content {
  values: Map<string, Value>;
  references: Reference[];
  pages: string[][];
}

/** Maps keep a key's first position. Here a repeat must take the later one. */
function setLast<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
}

/** Spells out the defaults, so that a load and a poll ask the same, and drops repeats. */
function normalized(selectors: readonly Selector[]): Selector[] {
  const unique = new Map<string, Selector>();
  for (const { snapshotName, keyFilter, labelFilter, tagFilters } of selectors) {
    const tags = [...new Set(tagFilters)].sort();
    const selector = snapshotName
      ? { snapshotName }
      : { keyFilter, labelFilter: labelFilter || NO_LABEL, tagFilters: tags };
    setLast(unique, JSON.stringify(selector), selector);
  }
  return [...unique.values()];
}

export function keySelectors({ configuration: { selectors = [] } = {} }: Spec): Selector[] {
  return normalized(selectors.length > 0 ? selectors : [{ keyFilter: "*" }]);
}

export function flagSelectors({ featureFlag }: Spec): Selector[] {
  return normalized(
    (featureFlag?.selectors ?? []).map((selector) => ({
      ...selector,
      // Each of a filter's comma-separated alternatives names flags.
      keyFilter: selector.keyFilter?.replace(/(?:\\.|[^,])+/gs, (part) => FLAG_PREFIX + part),
    })),
  );
}

function textField({ key, value }: Setting, field: string): string {
  const parsed = parseJson(value ?? "", key);
  const text = parsed instanceof Map ? parsed.get(field) : undefined;
  if (typeof text === "string" && isPathSegment(text)) return text;
  throw new SyncError(
    `The reference ${quote(key)} is malformed. Give it the value {"${field}":"..."} in the store.`,
  );
}

function referenceOf(key: string, setting: Setting): Reference {
  const type = setting.tags?.[TYPE_TAG];
  if (type !== undefined && type !== TLS_TYPE) {
    throw new SyncError(
      `The setting ${quote(setting.key)} has an unknown ${TYPE_TAG} tag. Set it to ${TLS_TYPE}, or remove it.`,
    );
  }
  return { key, uri: textField(setting, "uri"), tls: type === TLS_TYPE };
}

/** Reads the key selectors, follows snapshot references, trims, and lets the last setting win. */
export async function readContent(store: Store, spec: Spec, log: Logger): Promise<Content> {
  const prefixes = spec.configuration?.trimKeyPrefixes ?? [];
  const winners = new Map<string, Setting>();
  const take = async (settings: Setting[], follow: boolean): Promise<void> => {
    for (const setting of settings) {
      const key = setting.key.slice(prefixes.find((p) => setting.key.startsWith(p))?.length);
      if (!key || setting.contentType === FLAG) continue;
      if (setting.contentType !== SNAPSHOT_REFERENCE) setLast(winners, key, setting);
      else if (follow && setting.value !== null)
        await take(await store.snapshot(textField(setting, "snapshot_name")), false);
    }
  };
  const { settings, pages } = await store.select(keySelectors(spec));
  await take(settings, true);

  const structured = ["json", "yaml"].includes(spec.target.configMapData?.type ?? "");
  const content: Content = { values: new Map(), references: [], pages };
  for (const [key, setting] of winners) {
    const { value: text, contentType } = setting;
    if (contentType === VAULT_REFERENCE) {
      content.references.push(referenceOf(key, setting));
      continue;
    }
    const isJson = structured && text !== null && JSON_TYPE.test(contentType);
    const json = isJson ? parseJson(text, setting.key) : undefined;
    if (isJson && json === undefined)
      log.warn(`The setting ${quote(setting.key)} is not valid JSON, so it is kept as a string`);
    content.values.set(key, { text, json });
  }
  if (content.references.length > MAX_REFERENCES) {
    throw new SyncError(
      `The selectors match ${content.references.length} Key Vault references, and the limit is ${MAX_REFERENCES}. Split them among several providers.`,
    );
  }
  return content;
}

function flagOf({ key, value, label, etag }: Setting, endpoint: string): JsonObject {
  const flag = parseJson(value ?? "", key);
  if (!(flag instanceof Map))
    throw new SyncError(
      `The feature flag ${quote(key)} is not a JSON object. Correct it in the store.`,
    );
  const telemetry = flag.get("telemetry");
  if (telemetry instanceof Map && telemetry.get("enabled") === true) {
    const given = telemetry.get("metadata");
    const reference = `${endpoint}/kv/${key}${label?.trim() ? `?label=${label}` : ""}`;
    const metadata = new Map<string, Json>(given instanceof Map ? given : []);
    telemetry.set("metadata", metadata.set("ETag", etag).set("FeatureFlagReference", reference));
  }
  return flag;
}

/** Reads the flag selectors into the section that Microsoft's feature management libraries expect. */
export async function readFlags(
  store: Store,
  selectors: readonly Selector[],
): Promise<{ section: JsonObject; pages: string[][] }> {
  const { settings, pages } = await store.select(selectors);
  const winners = new Map<string, Setting>();
  for (const setting of settings) {
    if (setting.key.startsWith(FLAG_PREFIX) && setting.contentType === FLAG)
      setLast(winners, setting.key, setting);
  }
  const flags = [...winners.values()].map((setting) => flagOf(setting, store.primary));
  return { section: new Map([["feature_flags", flags]]), pages };
}
