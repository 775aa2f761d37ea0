import type { IncomingHttpHeaders } from "node:http";

export interface Call {
  url: URL;
  /** The path and query as sent. */
  target: string;
  method: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** Tells connections apart. */
  clientPort: number | undefined;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is text. */
  body?: unknown;
}

/** One host name's worth of Azure. */
export abstract class Service {
  readonly calls: (Call & { status: number })[] = [];
  /** By origin: what to do instead of answering. */
  readonly faults = new Map<string, Reply | "reset">();
  /** Runs once a reply is decided, and before it is sent. */
  afterCall?: (call: Call) => unknown;

  abstract answer(call: Call): Reply;

  /** The calls since the last time, each as `<status> <path>`. */
  take() {
    return this.calls
      .splice(0)
      .map(({ status, url }) => `${status} ${decodeURIComponent(url.pathname)}`);
  }
}
