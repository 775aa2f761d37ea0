// Preloaded into the operator, in place of a hosts file: the vault SDK insists on real host names.
// Names under localhost are the loopback address, and no other name resolves or reaches a DNS server.
import dns from "node:dns";

const lookup = dns.lookup;
dns.lookup = (host, ...rest) => {
  if (host === "127.0.0.1" || /(^|\.)localhost$/.test(host)) return lookup("127.0.0.1", ...rest);
  process.nextTick(rest.at(-1), Object.assign(new Error(host), { code: "ENOTFOUND" }));
};
