import { createSocket } from "node:dgram";
import { once } from "node:events";

function srvRecord(host: string) {
  const labels = host.split(".").flatMap((label) => [label.length, ...Buffer.from(label)]);
  const data = [0, 0, 0, 0, 1, 187, ...labels, 0];
  return Buffer.from([0xc0, 12, 0, 33, 0, 1, 0, 0, 0, 0, 0, data.length, ...data]);
}

/** A DNS server on loopback that knows only the SRV records put in `records`. */
export async function startDns() {
  const records = new Map<string, string[]>();
  const questions: string[] = [];
  const socket = createSocket("udp4", (query, from) => {
    const labels: string[] = [];
    let at = 12;
    for (let size = query[at]!; size > 0; at += size + 1, size = query[at]!)
      labels.push(query.toString("ascii", at + 1, at + 1 + size));
    const name = labels.join(".").toLowerCase();
    questions.push(name);
    const hosts = records.get(name) ?? [];
    const header = Buffer.from([
      0x81,
      hosts.length ? 0x80 : 0x83,
      0,
      1,
      0,
      hosts.length,
      0,
      0,
      0,
      0,
    ]);
    const answer = [
      query.subarray(0, 2),
      header,
      query.subarray(12, at + 5),
      ...hosts.map(srvRecord),
    ];
    socket.send(Buffer.concat(answer), from.port, from.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return {
    records,
    questions,
    address: `127.0.0.1:${socket.address().port}`,
    stop: () => socket.close(),
  };
}
