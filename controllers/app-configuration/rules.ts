import { keyOf } from "../../operator/index.ts";
import {
  DATA_KEY_RULE,
  isClientId,
  isDataKey,
  isObjectName,
  isPathSegment,
  NAME_RULE,
} from "./names.ts";
import { type Auth, type DataOptions, NO_LABEL, type Provider, type Spec } from "./provider.ts";
import { endpointProblem, type Settings, sharingProblem } from "./settings.ts";
import { intervalMs, TIMERS } from "./timers.ts";

const MAX_ITEMS = 100;
const MAX_SHOWN = 10;
const MODES = ["servicePrincipalReference", "managedIdentityClientId", "workloadIdentity"] as const;

function countSet(...values: unknown[]): number {
  return values.filter((value) => value !== undefined).length;
}

/** Walks one spec, and collects each problem with its path. */
class Review {
  readonly problems: string[] = [];
  readonly #settings: Settings;
  readonly #noSharing: string | undefined;

  constructor(namespace: string, settings: Settings) {
    this.#settings = settings;
    this.#noSharing = sharingProblem(namespace, settings);
  }

  connection({ endpoint, connectionStringReference: secret, auth }: Spec): void {
    if (countSet(endpoint, secret) !== 1)
      return this.#add("endpoint", "set exactly one of endpoint and connectionStringReference");
    this.#name("connectionStringReference", secret);
    if (endpoint === undefined)
      return this.#add("auth", auth && "remove it, since connectionStringReference is set");
    this.#add("endpoint", endpointProblem(endpoint, "storeHosts", this.#settings));
    if (auth) this.#auth("auth", auth);
    else this.#add("auth", this.#noSharing && `it is not set, and ${this.#noSharing}`);
  }

  content({ target, configuration, featureFlag }: Spec): void {
    this.#name("target.configMapName", target.configMapName);
    this.#data("target.configMapData", target.configMapData);
    this.#each("configuration.trimKeyPrefixes", configuration?.trimKeyPrefixes, () => {});
    const seen = new Set<string>();
    const sentinels = configuration?.refresh?.monitoring?.keyValues;
    this.#each("configuration.refresh.monitoring.keyValues", sentinels, (path, { key, label }) => {
      const id = JSON.stringify([key, label || NO_LABEL]);
      this.#add(path, seen.has(id) && "remove it, since it repeats an earlier key and label");
      this.#add(`${path}.key`, !isPathSegment(key) && "expected the key of a setting");
      seen.add(id);
    });
    if (!featureFlag) return;
    if (!featureFlag.selectors?.length) this.#add("featureFlag.selectors", "give at least one");
    if (!["json", "yaml"].includes(target.configMapData?.type ?? ""))
      this.#add("target.configMapData.type", "feature flags need json or yaml");
  }

  selectors(spec: Spec, section: "configuration" | "featureFlag"): void {
    this.#each(`${section}.selectors`, spec[section]?.selectors, (path, selector) => {
      const { keyFilter, snapshotName, labelFilter, tagFilters } = selector;
      if (countSet(keyFilter, snapshotName) !== 1)
        return this.#add(path, "set exactly one of keyFilter and snapshotName");
      this.#add(`${path}.keyFilter`, keyFilter === "" && 'it is empty; "*" selects every key');
      if (/[*,]/.test(labelFilter?.replace(/\\./gs, "") ?? ""))
        this.#add(`${path}.labelFilter`, "name one label, and put a backslash before * and ,");
      if (snapshotName === undefined) return;
      this.#add(`${path}.snapshotName`, !isPathSegment(snapshotName) && "expected a name");
      if (labelFilter || tagFilters?.length)
        this.#add(path, "labelFilter and tagFilters go with keyFilter, not with snapshotName");
    });
  }

  intervals(spec: Spec): void {
    for (const timer of TIMERS) {
      const interval = spec[timer]?.refresh?.interval;
      const least = timer === "secret" ? "1m" : "1s";
      if (interval === undefined || intervalMs(interval) >= intervalMs(least)) continue;
      this.#add(
        `${timer}.refresh.interval`,
        `expected a duration of at least ${least}, such as "90s" or "1h30m"`,
      );
    }
  }

  secret({ secret }: Spec): void {
    if (!secret) return;
    this.#name("secret.target.secretName", secret.target.secretName);
    this.#data("secret.target.secretData", secret.target.secretData);
    const { auth } = secret;
    if (auth && (!auth.keyVaults?.length || MODES.some((mode) => auth[mode] !== undefined)))
      this.#auth("secret.auth", auth);
    this.#each("secret.auth.keyVaults", auth?.keyVaults, (path, vault) => {
      this.#add(`${path}.uri`, endpointProblem(vault.uri, "vaultHosts", this.#settings));
      this.#auth(path, vault);
    });
  }

  #auth(path: string, auth: Auth): void {
    if (countSet(...MODES.map((mode) => auth[mode])) !== 1)
      return this.#add(path, `set exactly one of ${MODES.join(", ")}`);
    this.#name(`${path}.servicePrincipalReference`, auth.servicePrincipalReference);
    this.#sharedId(`${path}.managedIdentityClientId`, auth.managedIdentityClientId);
    if (!auth.workloadIdentity) return;
    const at = `${path}.workloadIdentity`;
    const {
      serviceAccountName: account,
      managedIdentityClientId: id,
      managedIdentityClientIdReference: reference,
    } = auth.workloadIdentity;
    if (!this.#settings.workloadIdentity)
      return this.#add(at, "the setting app-configuration.workloadIdentity has switched it off");
    if (countSet(account, id, reference) !== 1) {
      return this.#add(
        at,
        "set exactly one of serviceAccountName, managedIdentityClientId, managedIdentityClientIdReference",
      );
    }
    this.#name(`${at}.serviceAccountName`, account);
    this.#sharedId(`${at}.managedIdentityClientId`, id);
    this.#name(`${at}.managedIdentityClientIdReference.configMap`, reference?.configMap);
    this.#add(`${at}.managedIdentityClientIdReference`, reference && this.#noSharing);
  }

  #sharedId(path: string, id: string | undefined): void {
    if (id !== undefined) this.#add(path, isClientId(id) ? this.#noSharing : "expected a UUID");
  }

  #data(path: string, options: DataOptions | undefined): void {
    const { type = "default", key, separator } = options ?? {};
    if (type === "default")
      this.#add(`${path}.key`, key && "remove it, or set type to json, yaml or properties");
    else if (!isDataKey(key ?? ""))
      this.#add(`${path}.key`, `type ${type} needs a file name of ${DATA_KEY_RULE}`);
    if (separator && type !== "json" && type !== "yaml")
      this.#add(`${path}.separator`, "remove it, or set type to json or yaml");
  }

  #name(path: string, name: string | undefined): void {
    if (name !== undefined && !isObjectName(name)) this.#add(path, `expected ${NAME_RULE}`);
  }

  #each<T>(path: string, items: T[] | undefined, check: (path: string, item: T) => void): void {
    if (items && items.length > MAX_ITEMS) this.#add(path, `give at most ${MAX_ITEMS} items`);
    else items?.forEach((item, index) => check(`${path}[${index}]`, item));
  }

  #add(path: string, problem: string | false | undefined): void {
    if (problem) this.problems.push(`spec.${path}: ${problem}`);
  }
}

/** Why a provider is refused, if it is. Admission and the reconcile both ask. */
export function refusalOf(provider: Provider, settings: Settings): string | undefined {
  const { kind, metadata, spec } = provider;
  const review = new Review(metadata.namespace ?? "", settings);
  review.connection(spec);
  review.content(spec);
  review.selectors(spec, "configuration");
  review.selectors(spec, "featureFlag");
  review.secret(spec);
  review.intervals(spec);
  if (review.problems.length === 0) return undefined;
  return `${kind} ${keyOf(metadata)} is invalid: ${review.problems.slice(0, MAX_SHOWN).join("; ")}`;
}
