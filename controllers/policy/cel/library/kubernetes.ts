import semver, { type SemVer } from "semver";
import { spend } from "../../values/budget.ts";
import { compare } from "../../values/compare.ts";
import { NANO, parseQuantity } from "../../values/quantity.ts";
import { decodeBase64 } from "../../values/text.ts";
import { escapeToken } from "../../engine/json-patch.ts";
import { def, invalid, type Overload, parses } from "../overloads.ts";
import { Box, double, int, optional, type Value } from "../values.ts";
import { parseTimestamp } from "./time.ts";

interface Amount {
  nanos: bigint;
  /** Kubernetes goes by how it was written: `1000m` and `1.5Gi` are not integers to it. */
  whole: boolean;
}

type Format = (text: string) => boolean;

declare module "../overloads.ts" {
  interface Unboxed {
    quantity: Amount;
    semver: SemVer;
    format: { name: string; fits: Format };
  }
}

const quantity = (amount: Amount): Value => new Box("quantity", amount, amount.nanos);

function readQuantity(written: string): Amount {
  spend(50);
  const text = written.replace(/^([+-]?)(?=[a-zA-Z])/, (sign) => `${sign}0`);
  const { nanos, format } = parseQuantity(text) ?? invalid(written, "a quantity");
  const [, digits = "", fraction = "", suffix = ""] = /^[+-]?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  if (format === "binary")
    return {
      nanos,
      whole: !fraction && digits.length + 3 * "KMGTPE".indexOf(suffix.charAt(0)) <= 11,
    };
  const lastDigit = parseQuantity(
    `${fraction && "0."}${"1".padStart(fraction.length, "0")}${suffix}`,
  );
  return {
    nanos,
    whole: (lastDigit?.nanos ?? 0n) >= NANO && digits.length + fraction.length <= 18,
  };
}

const isInteger = ({ nanos, whole }: Amount): boolean =>
  whole && BigInt.asIntN(64, nanos / NANO) === nanos / NANO;

const plus = (a: Amount, nanos: bigint, whole = true): Value =>
  quantity({ nanos: a.nanos + nanos, whole: a.whole && whole });

/** Normalizing forgives a leading `v`, missing parts and leading zeros. */
function readVersion(text: string, normalize = false): SemVer {
  spend(50);
  const padded = (_: string, major: string, minor = "0", patch = "0"): string =>
    [major, minor, patch].map(Number).join(".");
  const given = normalize ? text.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, padded) : text;
  return (/^\d\S*$/.test(given) && semver.parse(given)) || invalid(text, "a semantic version");
}

const version = (parsed: SemVer): Value => new Box("semver", parsed, parsed.version);

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const WORD = "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?";
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;

function shaped(pattern: string, maxLength: number): Format {
  const whole = new RegExp(`^(${pattern})$`);
  return (text) => text.length <= maxLength && whole.test(text);
}

const NAMES: Record<string, Format> = {
  dns1123Label: shaped(LABEL, 63),
  dns1123Subdomain: shaped(SUBDOMAIN, 253),
  dns1035Label: shaped(`(?=[a-z])${LABEL}`, 63),
};

const FORMATS = new Map<string, Format>([
  ...Object.entries(NAMES).flatMap(([name, fits]): [string, Format][] => [
    [name, fits],
    [`${name}Prefix`, (text) => fits(text.replace(/(?<=.)-$/, "a"))],
  ]),
  ["qualifiedName", shaped(`(${SUBDOMAIN}/)?${WORD}`, 317)],
  ["labelValue", shaped(`(${WORD})?`, 63)],
  ["uuid", shaped("[\\da-fA-F]{8}(-?[\\da-fA-F]{4}){3}-?[\\da-fA-F]{12}", 36)],
  ["uri", (text) => text.startsWith("/") || URL.canParse(text)],
  ["byte", (text) => text.length % 4 === 0 && parses(decodeBase64)(text)],
  ["date", parses((text) => parseTimestamp(`${text}T00:00:00Z`))],
  ["datetime", parses(parseTimestamp)],
]);

function formatNamed(name: string): Value | undefined {
  const fits = FORMATS.get(name);
  return fits && new Box("format", { name, fits }, name);
}

const COMPARISONS: Record<string, (order: number) => Value> = {
  compareTo: (order) => order,
  isGreaterThan: (order) => order > 0,
  isLessThan: (order) => order < 0,
};

/** Quantities, semantic versions and named formats. */
export const KUBERNETES: Overload[] = [
  def("quantity", ["string"], (text) => quantity(readQuantity(text))),
  def("isQuantity", ["string"], parses(readQuantity)),
  def("sign .sign", ["quantity"], ({ nanos }) => compare(nanos, 0n)),
  def(".isInteger", ["quantity"], isInteger),
  def(".asInteger", ["quantity"], (amount) =>
    isInteger(amount) ? int(amount.nanos / NANO) : invalid("the quantity", "an integer"),
  ),
  def(".asApproximateFloat", ["quantity"], ({ nanos }) => double(Number(nanos) / 1e9)),
  def(".add", ["quantity", "quantity"], (a, b) => plus(a, b.nanos, b.whole)),
  def(".add", ["quantity", "int"], (a, b) => plus(a, b * NANO)),
  def(".sub", ["quantity", "quantity"], (a, b) => plus(a, -b.nanos, b.whole)),
  def(".sub", ["quantity", "int"], (a, b) => plus(a, -b * NANO)),

  def("semver", ["string"], (text) => version(readVersion(text))),
  def("semver", ["string", "bool"], (text, normalize) => version(readVersion(text, normalize))),
  def("isSemver", ["string"], parses(readVersion)),
  def("isSemver", ["string", "bool"], (text, normalize) =>
    parses(() => readVersion(text, normalize))(text),
  ),
  ...(["major", "minor", "patch"] as const).map((part) =>
    def(`.${part}`, ["semver"], (parsed) => parsed[part]),
  ),
  ...Object.entries(COMPARISONS).flatMap(([name, result]) => [
    def(`.${name}`, ["quantity", "quantity"], (a, b) => result(compare(a.nanos, b.nanos))),
    def(`.${name}`, ["semver", "semver"], (a, b) => result(a.compare(b))),
  ]),

  def("format.named", ["string"], (name) => optional(formatNamed(name))),
  ...[...FORMATS.keys()].map((name) => def(`format.${name}`, [], () => formatNamed(name) ?? null)),
  def(".validate", ["format", "string"], ({ name, fits }, text) =>
    optional(fits(text) ? undefined : [`it is not a valid ${name}`]),
  ),
  def("jsonpatch.escapeKey", ["string"], escapeToken),
].flat();
