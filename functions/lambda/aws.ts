import { AwsV4Signer } from "aws4fetch";
import { request } from "undici";
import * as z from "zod";
import { describeIssues, SetupError } from "../../operator/errors.ts";

/** Lambda puts the role's credentials in the environment, so nothing here ever asks a metadata service. */
const awsEnv = z.object({
  AWS_REGION: z.string(),
  AWS_ACCESS_KEY_ID: z.string(),
  AWS_SECRET_ACCESS_KEY: z.string(),
  AWS_SESSION_TOKEN: z.string().optional(),
});

const parameters = z.object({
  Parameters: z.array(z.object({ Name: z.string(), Value: z.string() })),
});

type Service = "lambda" | "ssm" | "sts";
type Call = { path: string; headers: Record<string, string>; body?: string; signQuery?: boolean };

/** The three AWS calls that the functions make. Three SDK clients would double their cold start. */
export class Aws {
  readonly #env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /** Starts a function, and does not wait for it. */
  async invoke(name: string, event: object): Promise<void> {
    const path = `/2015-03-31/functions/${encodeURIComponent(name)}/invocations`;
    await this.#post(
      "lambda",
      {
        path,
        headers: { "x-amz-invocation-type": "Event", "content-type": "application/json" },
        body: JSON.stringify(event),
      },
      1000,
    );
  }

  /** Reads up to ten SSM parameters, or Secrets Manager secrets by their SSM reference. */
  async parameters(names: readonly string[]): Promise<Map<string, string>> {
    const headers = {
      "x-amz-target": "AmazonSSM.GetParameters",
      "content-type": "application/x-amz-json-1.1",
    };
    const text = await this.#post(
      "ssm",
      { path: "/", headers, body: JSON.stringify({ Names: names, WithDecryption: true }) },
      3000,
    );
    return new Map(
      parameters.parse(JSON.parse(text)).Parameters.map(({ Name, Value }) => [Name, Value]),
    );
  }

  /** A bearer token for an EKS cluster: a presigned identity check, made with no request. It lasts 15 minutes. */
  async eksToken(cluster: string): Promise<string> {
    const path = "/?Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60";
    const { url } = await this.#signer("sts", {
      path,
      headers: { "x-k8s-aws-id": cluster },
      signQuery: true,
    }).sign();
    return `k8s-aws-v1.${Buffer.from(url.href).toString("base64url")}`;
  }

  #signer(service: Service, { path, ...call }: Call): AwsV4Signer {
    const { data, error } = awsEnv.safeParse(this.#env);
    if (error) throw new SetupError(`This needs Lambda's own variables: ${describeIssues(error)}`);
    const {
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    } = data;
    const standard = `https://${service}.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
    const endpoint =
      this.#env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`] ??
      this.#env.AWS_ENDPOINT_URL ??
      standard;
    return new AwsV4Signer({
      ...call,
      url: new URL(path, endpoint).href,
      service,
      region,
      accessKeyId,
      secretAccessKey,
      sessionToken,
    });
  }

  async #post(service: Service, call: Call, timeoutMs: number): Promise<string> {
    const { url, headers } = await this.#signer(service, call).sign();
    // The connection is not kept: after a freeze it would be dead.
    const options = {
      method: "POST",
      headers: Object.fromEntries(headers),
      body: call.body,
      reset: true,
      signal: AbortSignal.timeout(timeoutMs),
    } as const;
    const { statusCode, body } = await request(url, options);
    const text = await body.text();
    if (statusCode > 299)
      throw new Error(`AWS ${service} answered ${statusCode}: ${text.slice(0, 300)}`);
    return text;
  }
}
