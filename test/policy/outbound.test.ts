import { expect, test } from "vitest";
import { callService } from "../../controllers/policy/cluster/outbound.ts";
import { serve } from "./support.ts";

const call = (url: string, networks = ["127.0.0.1/32"]) =>
  callService({ type: "service", url }, networks);

test("a call is made only to a resolved address in the allowed networks", async () => {
  const { url, requests } = await serve((response) => response.end("[1]"));
  const byName = url.replace("127.0.0.1", "localhost");
  await expect(call(url, [])).rejects.toThrow("are off");
  for (const spelling of [url, byName, url.replace("127.0.0.1", "[::ffff:127.0.0.1]")])
    await expect(call(spelling, ["127.0.0.2/32"])).rejects.toThrow("not in the setting");
  expect(requests).toEqual([]);
  expect(await call(byName)).toEqual([1]);
});

test("a redirect is not followed, and a large answer is not taken", async () => {
  const large = await serve((response) => response.end(JSON.stringify("x".repeat(3_000_000))));
  const moved = await serve((response) => response.writeHead(302, { location: large.url }).end());
  await expect(call(moved.url)).rejects.toThrow("answered 302");
  expect(large.requests).toEqual([]);
  await expect(call(large.url)).rejects.toThrow(/max size/);
});
