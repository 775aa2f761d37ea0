/**
 * The types of spec fields. Every rule is a refinement, so none reaches the CRDs: those admit all
 * that is already stored, and the API server never quotes a key in a refusal.
 */
import * as z from "zod";

const MAX_LENGTH = 1024;
const MAX_ITEMS = 256;

/** Text that is trimmed as the CNF trims it, and then must pass `accepts`. Empty means unset. */
function text(
  accepts: RegExp | ((value: string) => boolean),
  expected: string,
  maxLength = MAX_LENGTH,
): z.ZodString {
  const passes = (value: string): boolean =>
    accepts instanceof RegExp ? accepts.test(value) : accepts(value);
  return z
    .string()
    .trim()
    .superRefine((value, ctx) => {
      if (value.length > maxLength) ctx.addIssue(`must be at most ${maxLength} characters`);
      else if (/[\p{Cc}\u2028\u2029]/u.test(value)) ctx.addIssue("must have no control characters");
      else if (value && !passes(value)) ctx.addIssue(`must be ${expected}`);
    })
    .describe(`${expected.replace(/^a/, "A")}.`);
}

export function oneOf(...values: string[]): z.ZodString {
  return text((value) => values.includes(value), `any one of ${values.join(", ")}`);
}

/** The same field, where empty will not do. */
export function filled(field: z.ZodString): z.ZodString {
  return field.refine((value) => value !== "", "must not be empty");
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z
    .array(item)
    .refine((items) => items.length <= MAX_ITEMS, `must have at most ${MAX_ITEMS} items`);
}

export function list(item: z.ZodString): z.ZodArray<z.ZodString> {
  return listOf(filled(item));
}

function isAddress(value: string): boolean {
  return /^\d{1,3}(\.\d{1,3}){3}$/.test(value) && value.split(".").every((part) => +part <= 255);
}

function isNetwork(value: string): boolean {
  return isAddress(value.replace(/\/(3[0-2]|[12]?\d)$/, ""));
}

function isNumber(value: string, min: number, max = 2 ** 32 - 1): boolean {
  return /^(\d+|0x[\da-f]+)$/i.test(value) && +value >= min && +value <= max;
}

function isMark(value: string): boolean {
  const parts = value.split("/");
  return parts.length <= 2 && parts.every((part) => isNumber(part, 0));
}

/** A leading dash would make it an option of the command that it goes into. */
export const INTERFACE = /^\w[\w.-]{0,14}$/;
/** What the CNF's configuration store can use as a key. */
export const STORE_KEY = /^\w+$/;
export const MAX_ZONE_NAME = 11;

const IP = "an IPv4 address with an optional prefix length";
const DEVICE = "an interface name of up to 15 letters, digits, _, . and -";

export const address = text(isAddress, "an IPv4 address");
export const ip = text(isNetwork, IP);
export const negatableIp = text((value) => isNetwork(value.replace(/^!/, "")), `${IP} and "!"`);
export const destination = text(
  (value) => value === "default" || isNetwork(value),
  `${IP}, or default`,
);
export const port = text((value) => isNumber(value, 1, 65535), "a single port from 1 to 65535");
export const positive = text((value) => isNumber(value, 1), "a whole number from 1 to 4294967295");
export const index = text(/^\d{1,9}$/, "a position in the chain, or 0 to append");
export const count = z.int().refine((value) => value >= 1, "must be 1 or more");
export const mac = text(/^[\da-f]{2}(:[\da-f]{2}){5}$/i, "a MAC address such as 02:00:00:00:00:01");
export const mark = text(isMark, "a decimal or hexadecimal value with an optional /mask");
export const fwmark = text(/^0x[\da-f]{1,8}$/i, "a hexadecimal mark from 0x0 to 0xffffffff");
export const bit = oneOf("0", "1");
export const yesNo = oneOf("yes", "no");
export const verdict = oneOf("ACCEPT", "REJECT", "DROP");
export const family = oneOf("ipv4", "ipv6", "any");
export const proto = oneOf("tcp", "udp", "tcpudp", "udplite", "icmp", "esp", "ah", "sctp", "all");
export const table = text(
  (value) => ["main", "local", "default"].includes(value) || isNumber(value, 1),
  "a table's number, main, local or default",
);
export const zone = text(
  (value) => /^\w[\w.-]*$/.test(value) && value.length <= MAX_ZONE_NAME,
  `a zone's name, which has at most ${MAX_ZONE_NAME} characters`,
);
export const keyedName = text(STORE_KEY, "a name of letters, digits and _");
export const network = text(/^[\w./-]+$/, "a network's name from the CNF's nfn-network annotation");
export const device = text(
  (value) => INTERFACE.test(value) || value === "#default" || isAddress(value.split(/^#/)[1] ?? ""),
  `${DEVICE}, #default or #<address>`,
);
export const natDevice = text(
  (value) => INTERFACE.test(value) || value === "#default" || value === "#source",
  `${DEVICE}, #default or #source`,
);
export const rawArguments = text(
  /^[\w .,:/=!+@%-]+$/,
  "a run of iptables arguments made of letters, digits, spaces and . , : / = ! + @ % _ -",
);
export const program = text(/^\/[\w./-]+$/, "an absolute path");
export const hostName = text(/^\w[\w.-]{0,253}$/, "a DNS name or an IPv4 address");
export const namespaceName = text(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, "a namespace's name");
export const labelKey = text(/^([a-z\d.-]+\/)?[a-zA-Z\d]([\w.-]*[a-zA-Z\d])?$/, "a label's key");
export const labelValue = text(/^[a-zA-Z\d]([\w.-]*[a-zA-Z\d])?$/, "a label's value", 63);
/** Kept in the resource and never sent. */
export const ignored = z.string().describe("Ignored.");

export const ipsecMark = text(
  (value) => isMark(value.replace(/^%unique(-dir)?(?=\/|$)/, "0")),
  "a decimal or hexadecimal value or %unique, with an optional /mask",
);
export const ipsecText = text(
  /^[\p{L}\d _.,:=@%*/+#[\]-]+$/u,
  "a run of letters, digits, spaces and . , : = @ % * / + # [ ] _ -",
);
export const preSharedKey = text(
  (value) => !/["`]|\$[({]/.test(value),
  "a key without double quotes, backticks, $( or ${",
);
export const certificate = text(
  (value) => value.split("___").every((part) => /^[A-Za-z\d+/]+={0,2}$/.test(part)),
  "a PEM file in base64 on one line, or several joined by ___",
  128 * 1024,
);

export const encryption = text(
  /^(3des|cast128|null|chacha20poly1305|(blowfish|aes|camellia)(128|192|256)?|(aes|camellia)(128|192|256)(ctr|ccm(8|12|16|64|96|128))|aes(128|192|256)gcm(8|12|16|64|96|128))$/,
  "a strongSwan cipher that the CNF knows, such as aes256 or aes128gcm16",
);
export const hash = text(
  /^(md5|sha1?|aesxcbc|sha(2_)?(256|384|512)|sha(2_)?256_96)$/,
  "a strongSwan hash that the CNF knows, such as sha256",
);
export const dhGroup = text(
  /^(modp(768|1024|1536|2048|3072|4096|6144|8192|1024s160|2048s224|2048s256)|ecp(192|224|256|384|521|(224|256|384|512)bp)|(curve|x)(25519|448))$/,
  "a Diffie-Hellman group that the CNF knows, such as modp3072 or curve25519",
);

const ICMP_TYPES = [
  "any|ping|pong|redirect|communication-prohibited|fragmentation-needed|ip-header-bad",
  "(destination|port|protocol)-unreachable|parameter-problem|precedence-cutoff",
  "required-option-missing|source-(quench|route-failed)|(time|ttl)-exceeded",
  "(address-mask|echo|timestamp)-(reply|request)|host-precedence-violation",
  "(host|network)-(prohibited|redirect|unknown|unreachable)|router-(advertisement|solicitation)",
  "TOS-(host|network)-(redirect|unreachable)|ttl-zero-during-(reassembly|transit)",
];
export const icmpType = text(
  new RegExp(`^(${ICMP_TYPES.join("|")})$`),
  "an ICMP type's name, such as echo-request",
);
