// The floor: a keep-alive pool that only sends the patches. It lists nothing and queues nothing.
import { createInterface } from "node:readline";
import { Pool } from "undici";
import { config, PATH, wantedStatus, whenTold, wrote } from "./protocol.mjs";

const pool = new Pool(config.server, { connect: { ca: config.ca } });
const headers = {
  authorization: `Bearer ${config.token}`,
  "content-type": "application/merge-patch+json",
};

async function patch(name, status) {
  const response = await pool.request({
    method: "PATCH",
    path: `${PATH}/${name}/status`,
    headers,
    body: JSON.stringify({ status }),
  });
  await response.body.dump();
  if (response.statusCode !== 200) throw new Error(`${name}: ${response.statusCode}`);
  wrote();
}

async function follow() {
  const { body } = await pool.request({
    method: "GET",
    path: `${PATH}?watch=true&resourceVersion=0&fieldSelector=metadata.name%3Dw0`,
    headers,
  });
  for await (const line of createInterface({ input: body })) {
    const status = wantedStatus(JSON.parse(line).object);
    if (status) await patch("w0", status);
  }
}

whenTold(async () => {
  let next = 0;
  const drain = async () => {
    while (next < config.count)
      await patch(`w${next++}`, { observedGeneration: 1, tag: config.tag });
  };
  await Promise.all(Array.from({ length: 32 }, drain));
  void follow();
});
