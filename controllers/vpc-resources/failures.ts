import { backoffMs, type Duration, messageOf, toMs } from "../../operator/index.ts";
import type { Trouble } from "./ledger.ts";

/** One EC2 call failed. `code` is EC2's own, or the name of the error that kept it from answering. */
export class Ec2Error extends Error {
  override name = "Ec2Error";
  readonly action: string;
  readonly code: string;

  constructor(action: string, code: string, cause: unknown) {
    super(`ec2:${action} failed with ${code}: ${messageOf(cause)}`, { cause });
    this.action = action;
    this.code = code;
  }
}

export function isSubnetFull(error: unknown): boolean {
  return (
    error instanceof Ec2Error &&
    error.action === "AssignPrivateIpAddresses" &&
    ["InsufficientFreeAddressesInSubnet", "InvalidParameterValue"].includes(error.code)
  );
}

/** A failure that a person must cure, and the reason of the Event that tells them. */
interface Lasting {
  reason: string;
  remedy: string;
  after: Duration;
}

const DENIED: Lasting = {
  reason: "Unauthorized",
  remedy: "Give the workers AWS credentials whose role allows this action.",
  after: "5m",
};

const LASTING: Record<string, Lasting> = {
  UnauthorizedOperation: DENIED,
  AuthFailure: DENIED,
  CredentialsProviderError: DENIED,
  InvalidInstanceType: {
    reason: "Unsupported",
    remedy: "Run Windows pods on another instance type.",
    after: "30m",
  },
};

/** How long to leave EC2 alone and, if waiting will not help, the reason of a Warning Event. */
export function diagnose(
  error: Ec2Error,
  failures: number,
  subnetId: string | undefined,
  now: number,
): { trouble: Trouble; reason?: string } {
  const lasting: Lasting | undefined = isSubnetFull(error)
    ? {
        reason: "SubnetFull",
        remedy: `The subnet ${subnetId} is full; release some of its addresses.`,
        after: "2m",
      }
    : LASTING[error.code];
  // EC2's own words can differ on every call, which would defeat the folding of repeated Events.
  const message = lasting
    ? `ec2:${error.action} failed with ${error.code}. ${lasting.remedy}`
    : error.message;
  const until = now + (lasting ? toMs(lasting.after) : backoffMs(failures, 1000, 60_000));
  const blocksReads = error.action.startsWith("Describe");
  return { trouble: { message, failures, until, blocksReads }, reason: lasting?.reason };
}
