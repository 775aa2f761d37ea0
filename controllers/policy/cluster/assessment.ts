import type { Reader, Resource } from "../../../operator/index.ts";
import { kindsNamed, type Policy, type Rule } from "../engine/model.ts";
import { kindsFor, kindsMatched, servedKinds } from "./coverage.ts";
import { isExempt, LANES, reported, triggered } from "./lanes.ts";
import type { Compiled, Library } from "./library.ts";
import { type Access, settingName } from "./settings.ts";

/** Keeps a condition's message, and the warnings of one request, short enough to be shown. */
const MAX_NOTES = 10;

/** The kinds of these rules that the settings do not let us read, as a value for `policy.read`. */
function unreadable(access: Access, rules: readonly Rule[], served: readonly Resource[]): string {
  return kindsMatched(rules, served)
    .filter((kind) => !access.may("read", kind))
    .map(settingName)
    .slice(0, 10)
    .join(",");
}

/** Why a worker could never carry out this rule. */
async function obstacleTo(
  rule: Rule,
  { access, discovery }: Library,
  client: Reader,
  served: readonly Resource[],
): Promise<string | undefined> {
  const triggers = unreadable(access, [rule], served);
  if (triggers) return `it cannot see its triggers; add ${triggers} to the setting policy.read`;
  for (const written of rule.lifecycle?.writes ?? []) {
    const kind = await discovery.find(client, written.apiVersion, written.kind);
    const refusal = kind && access.refusalToWrite(rule.policy, kind);
    if (refusal) return refusal;
  }
  return undefined;
}

/** Says so if a rule will never be asked about anything. */
function idleness(rule: Rule, served: readonly Resource[]): string[] {
  if (rule.autogenOff) return [];
  const title = rule.name ? `The rule ${rule.name}` : "It";
  const kinds = rule.selectors.flatMap((selector) => kindsFor(selector, served));
  if (kinds.length === 0)
    return [`${title} matches no kind that the cluster has now: it names ${kindsNamed([rule])}.`];
  const exempt = kinds.every(({ group, plural }) => isExempt(group, plural));
  return exempt && LANES.some(({ decides }) => decides(rule))
    ? [`${title} has no effect on requests: admission passes over ${kindsNamed([rule])}.`]
    : [];
}

function notesOn(policy: Policy, access: Access, served: readonly Resource[]): string[] {
  const unseen = unreadable(access, policy.rules.filter(reported), served);
  const notes = [
    ...(unseen
      ? [`There will be no reports on ${unseen} unless it is added to the setting policy.read.`]
      : []),
    ...policy.rules.flatMap((rule) => idleness(rule, served)),
    ...policy.notes,
  ];
  const more = notes.length - MAX_NOTES;
  return more > 0 ? [...notes.slice(0, MAX_NOTES), `And ${more} more.`] : notes;
}

/** What the author of a valid document must be told: `fatal` if a rule could not work at all here. */
export async function assess(
  library: Library,
  client: Reader,
  { policy, exception }: Compiled,
): Promise<{ fatal?: string; notes: string[] }> {
  const { access, discovery } = library;
  if (!policy) return { notes: exception?.notes ?? [] };
  const title = `${policy.kind} ${policy.key}`;
  if (policy.callsOut && (policy.namespace !== undefined || access.networks.length === 0)) {
    const remedy = policy.namespace
      ? "only cluster-wide policies may"
      : "add its network to the setting policy.outbound";
    return { fatal: `${title} calls another server; ${remedy}`, notes: [] };
  }
  const served = await servedKinds(client, policy.rules, await discovery.preferred(client));
  for (const rule of policy.rules.filter(triggered)) {
    const obstacle = await obstacleTo(rule, library, client, served);
    if (obstacle)
      return { fatal: `${title}: ${rule.name && `rule ${rule.name}: `}${obstacle}`, notes: [] };
  }
  return { notes: notesOn(policy, access, served) };
}
