import { isApiError, messageOf } from "../operator/errors.ts";

/** An error of an author's code in words, with the remedy if RBAC refused it. */
export function explain(error: unknown, whose: "controller" | "webhook"): string {
  const refused = isApiError(error, 403) && / cannot \w+ resource /.test(error.message);
  const remedy = `. Declare that access in the ${whose}'s \`rbac\` option, with allow(Kind, [verb])`;
  return messageOf(error) + (refused ? remedy : "");
}
