import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { spend } from "../../values/budget.ts";
import { def, invalid, type Overload, parses } from "../overloads.ts";
import { Box, mapOf, type Value } from "../values.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Cidr = readonly [Address, number];
type Url = Record<"scheme" | "host" | "path" | "query", string>;

declare module "../overloads.ts" {
  interface Unboxed {
    ip: Address;
    cidr: Cidr;
    url: Url;
  }
}

/** As strict as Kubernetes: no leading zeros, no zone, and no IPv4 inside IPv6. */
function parseIp(text: string): Address {
  spend(100);
  const address = isIP(text) && !text.includes("%") ? ipaddr.parse(text) : undefined;
  return address && address.range() !== "ipv4Mapped" ? address : invalid(text, "an IP address");
}

function parseCidr(text: string): Cidr {
  const [, ip = "", bits] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? invalid(text, "a CIDR");
  const address = parseIp(ip);
  return Number(bits) <= address.toByteArray().length * 8
    ? [address, Number(bits)]
    : invalid(text, "a CIDR");
}

const ipOf = (address: Address): Value => new Box("ip", address, address.toString());
const cidrText = ([address, bits]: Cidr): string => `${address.toString()}/${bits}`;
const cidrOf = (cidr: Cidr): Value => new Box("cidr", cidr, cidrText(cidr));

function holds([network, bits]: Cidr, address: Address): boolean {
  spend(20);
  return network.kind() === address.kind() && address.match(network, bits);
}

const covers = (outer: Cidr, [address, bits]: Cidr): boolean =>
  bits >= outer[1] && holds(outer, address);

function masked([address, bits]: Cidr): Value {
  const mask = (index: number): number => 0xff00 >> Math.min(Math.max(bits - index * 8, 0), 8);
  return cidrOf([
    ipaddr.fromByteArray(address.toByteArray().map((byte, index) => byte & mask(index))),
    bits,
  ]);
}

function within(ranges: string): (address: Address) => boolean {
  const cidrs = ranges.split(" ").map(parseCidr);
  return (address) => cidrs.some((cidr) => holds(cidr, address));
}

const notGlobal = within(
  "0.0.0.0/32 ::/128 255.255.255.255/32 127.0.0.0/8 ::1/128 224.0.0.0/4 ff00::/8 169.254.0.0/16 fe80::/10",
);

/** Go's reading of a URL, which unlike a browser's keeps the host's case and its default port. */
function parseUrl(text: string): Url {
  spend(50);
  const [, scheme = "", authority = "", path = "", query = ""] =
    /^(?:([a-z][a-z\d+.-]*):(?:\/\/([^/?#]*))?|(?=\/))([^?#]*)(?:\?([^#]*))?/i.exec(text) ??
    invalid(text, "a URL");
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  if (
    !/^(\[[^\]]+\]|[^\s:[\]\\^`{|}]*)(:\d*)?$/.test(host) ||
    /\p{Cc}/u.test(text) ||
    /%(?![\da-f]{2})/i.test(path)
  )
    invalid(text, "a URL");
  return { scheme: scheme.toLowerCase(), host, path: path.startsWith("/") ? path : "", query };
}

function queryOf({ query }: Url): Value {
  spend(query.length * 2);
  const values = new Map<string, string[]>();
  for (const [key, value] of new URLSearchParams(query))
    if (!values.get(key)?.push(value)) values.set(key, [value]);
  return mapOf([...values]);
}

export const NETWORK: Overload[] = [
  def("ip", ["string"], (text) => ipOf(parseIp(text))),
  def("isIP", ["string"], parses(parseIp)),
  def("ip.isCanonical", ["string"], (text) => parseIp(text).toString() === text),
  def("string", ["ip"], (address) => address.toString()),
  def(".family", ["ip"], (address) => (address.kind() === "ipv4" ? 4 : 6)),
  def(".isUnspecified", ["ip"], within("0.0.0.0/32 ::/128")),
  def(".isLoopback", ["ip"], within("127.0.0.0/8 ::1/128")),
  def(".isLinkLocalMulticast", ["ip"], within("224.0.0.0/24 ff02::/16 ff12::/16")),
  def(".isLinkLocalUnicast", ["ip"], within("169.254.0.0/16 fe80::/10")),
  def(".isGlobalUnicast", ["ip"], (address) => !notGlobal(address)),

  def("cidr", ["string"], (text) => cidrOf(parseCidr(text))),
  def("isCIDR", ["string"], parses(parseCidr)),
  def("string", ["cidr"], cidrText),
  def(".containsIP", ["cidr", "ip"], holds),
  def(".containsIP", ["cidr", "string"], (cidr, text) => holds(cidr, parseIp(text))),
  def(".containsCIDR", ["cidr", "cidr"], covers),
  def(".containsCIDR", ["cidr", "string"], (cidr, text) => covers(cidr, parseCidr(text))),
  def(".ip", ["cidr"], ([address]) => ipOf(address)),
  def(".prefixLength", ["cidr"], ([, bits]) => bits),
  def(".masked", ["cidr"], masked),

  def("url", ["string"], (text) => new Box("url", parseUrl(text), text)),
  def("isURL", ["string"], parses(parseUrl)),
  def(".getScheme", ["url"], ({ scheme }) => scheme),
  def(".getHost", ["url"], ({ host }) => host),
  def(".getHostname", ["url"], ({ host }) => host.replace(/:\d*$/, "").replace(/^\[|\]$/g, "")),
  def(".getPort", ["url"], ({ host }) => /:(\d*)$/.exec(host)?.[1] ?? ""),
  def(".getEscapedPath", ["url"], ({ path }) => encodeURI(path).replaceAll("%25", "%")),
  def(".getQuery", ["url"], queryOf),
].flat();
