/** The rules that a schema cannot hold, since they depend on metadata or on settings. */
import { CERTIFICATE_FIELDS, COLLECTIONS, connectionsOf } from "./collections.ts";
import { MAX_ZONE_NAME, STORE_KEY } from "./fields.ts";
import type { Row, Synced } from "./kinds.ts";
import type { Settings } from "./settings.ts";

/** Annotation: a rule's place among those of its collection. Lower goes first. */
export const ORDER = "sdewan.kubeloop.io/order";
/** Annotation: the Secret that holds an IPsec remote's keys. Unlike a field, any CRD keeps it. */
export const KEYS_FROM = "sdewan.kubeloop.io/keys-from";

const KEYS_NEEDED: Record<string, string[]> = {
  psk: ["pre_shared_key"],
  pubkey: CERTIFICATE_FIELDS,
};

/** The fields that an IPsec remote needs for its method of authentication, and lacks. */
export function missingKeys(spec: Synced["spec"]): string[] {
  return (KEYS_NEEDED[String(spec.authentication_method)] ?? []).filter((field) => !spec[field]);
}

function* problems(
  { collection }: Row,
  { metadata, spec }: Synced,
  settings: Settings,
): Generator<string> {
  const { name, annotations = {} } = metadata;
  if (collection.store && !STORE_KEY.test(name))
    yield `metadata.name: must have only letters and digits, or the CNF cannot store this ${collection.noun}`;
  if (collection === COLLECTIONS.zones && name.length > MAX_ZONE_NAME)
    yield `metadata.name: a zone's name must have at most ${MAX_ZONE_NAME} characters`;
  if (!/^-?\d{1,9}$/.test(annotations[ORDER] ?? "0"))
    yield `metadata.annotations[${ORDER}]: must be a whole number of up to 9 digits`;

  const secret = annotations[KEYS_FROM];
  if (secret === undefined) {
    for (const field of missingKeys(spec))
      yield `spec.${field}: must be set for this authentication_method, here or in a Secret named by the annotation ${KEYS_FROM}`;
  } else if (!/^[a-z\d][a-z\d.-]{0,252}$/.test(secret) || collection !== COLLECTIONS.remotes) {
    yield `metadata.annotations[${KEYS_FROM}]: must be a Secret's name, on an IpsecHost or IpsecSite`;
  }

  for (const field of ["extra", "extra_src", "etra_dest"]) {
    if (spec[field] && !settings.allowRawArguments)
      yield `spec.${field}: raw iptables arguments are off. Remove them, or set sdewan.allowRawArguments`;
  }
  for (const [at, connection] of connectionsOf(spec).entries()) {
    if (connection.name === name)
      yield `spec.connections[${at}].name: must differ from metadata.name, since the CNF keeps both in one name space`;
    for (const field of ["local_updown", "remote_updown"]) {
      const program = connection[field];
      if (typeof program === "string" && program && !settings.updownPrograms.includes(program))
        yield `spec.connections[${at}].${field}: this program would run as root. Remove it, or list it in sdewan.updownPrograms`;
    }
  }
}

/** What is wrong with a resource that has passed its schema. It never quotes a value. */
export function problemWith(row: Row, object: Synced, settings: Settings): string | undefined {
  return [...problems(row, object, settings)].slice(0, 10).join("; ") || undefined;
}
