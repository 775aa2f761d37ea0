import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Daemon, freePort } from "./daemon.ts";

export interface Valkey {
  url: string;
  port: number;
  password: string;
  pid(): number | undefined;
  /** Starts it again after `stop`: on the same port, and empty. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts a Valkey on loopback that saves nothing. `config` holds further lines for its config file. */
export async function startValkey(
  binary: string,
  dir: string,
  config: readonly string[] = [],
  signal?: AbortSignal,
): Promise<Valkey> {
  const port = await freePort();
  const password = randomBytes(16).toString("hex");
  const [configFile, logFile] = [join(dir, `valkey-${port}.conf`), join(dir, `valkey-${port}.log`)];
  const lines = [
    "bind 127.0.0.1",
    `port ${port}`,
    `requirepass ${password}`,
    'save ""',
    `dir ${JSON.stringify(dir)}`,
    `dbfilename ${port}.rdb`,
    ...config,
  ];
  await writeFile(configFile, lines.join("\n"), { mode: 0o600 });
  const daemon = new Daemon(binary, [configFile], logFile);
  const start = async (): Promise<void> => {
    await writeFile(logFile, "");
    await daemon.start(
      async () => /Ready to accept|Sentinel ID/.test(await readFile(logFile, "utf8")),
      signal,
    );
  };
  await start();
  return {
    url: `redis://:${password}@127.0.0.1:${port}`,
    port,
    password,
    pid: () => daemon.pid,
    start,
    stop: () => daemon.stop(),
  };
}
