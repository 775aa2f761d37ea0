import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const SECRET_KEY = "fake-secret-key";

/** Fake credentials, and an endpoint that leads nowhere unless a test gives another. */
export const OFFLINE_AWS = {
  AWS_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "AKIDFAKE",
  AWS_SECRET_ACCESS_KEY: SECRET_KEY,
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_ENDPOINT_URL: "http://127.0.0.1:9",
};

/** Signature Version 4, written out here so that it shares no code with what it checks. */
function signature(
  method: string,
  url: URL,
  headers: [string, string][],
  body: string,
  date: string,
  scope: string,
) {
  const sha = (data: string) => createHash("sha256").update(data).digest("hex");
  const query = [...url.searchParams]
    .filter(([name]) => name !== "X-Amz-Signature")
    .map((pair) => pair.map(encodeURIComponent).join("="))
    .sort();
  const canonical = [
    method,
    url.pathname,
    query.join("&"),
    ...headers.map((pair) => pair.join(":")),
    "",
    headers.map(([name]) => name).join(";"),
    sha(body),
  ];
  const key = scope
    .split("/")
    .reduce<string | Buffer>(
      (earlier, part) => createHmac("sha256", earlier).update(part).digest(),
      `AWS4${SECRET_KEY}`,
    );
  return createHmac("sha256", key)
    .update(["AWS4-HMAC-SHA256", date, scope, sha(canonical.join("\n"))].join("\n"))
    .digest("hex");
}

/** Whether EKS would take this bearer token for this cluster. */
export function isEksToken(token: string | undefined, cluster: string) {
  if (!token?.startsWith("k8s-aws-v1.")) return false;
  const url = new URL(Buffer.from(token.slice(11), "base64url").toString());
  const get = (name: string) => url.searchParams.get(name) ?? "";
  const scope = get("X-Amz-Credential").replace("AKIDFAKE/", "");
  const expected = signature(
    "GET",
    url,
    [
      ["host", url.host],
      ["x-k8s-aws-id", cluster],
    ],
    "",
    get("X-Amz-Date"),
    scope,
  );
  return (
    get("Action") === "GetCallerIdentity" &&
    get("X-Amz-Expires") === "60" &&
    scope.includes("/sts/") &&
    get("X-Amz-Signature") === expected
  );
}

/** SSM's GetParameters and Lambda's Invoke, on loopback. It checks every signature. */
export async function awsDouble(parameters: Record<string, string>) {
  const invocations: { name: string; event: any }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const [, scope = "", signed = "", given] =
        /Credential=AKIDFAKE\/(.+), SignedHeaders=(.+), Signature=(.+)/.exec(
          request.headers.authorization ?? "",
        ) ?? [];
      const headers = signed
        .split(";")
        .map((name): [string, string] => [name, String(request.headers[name])]);
      const url = new URL(request.url ?? "", "http://double");
      if (
        given !==
        signature("POST", url, headers, body, String(request.headers["x-amz-date"]), scope)
      )
        return response.writeHead(403).end("bad signature");
      if (scope.includes("/lambda/")) {
        invocations.push({ name: url.pathname.split("/")[3]!, event: JSON.parse(body) });
        return response.writeHead(202).end();
      }
      const found = (JSON.parse(body).Names as string[]).filter((name) => name in parameters);
      return response.end(
        JSON.stringify({ Parameters: found.map((Name) => ({ Name, Value: parameters[Name] })) }),
      );
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    invocations,
    close: () => server.close(),
  };
}
