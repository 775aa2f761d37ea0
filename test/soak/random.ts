import { createHash } from "node:crypto";

/** A stream of choices that depends only on its seed. */
export function seeded(seed: string) {
  let count = 0;
  const below = (limit: number) =>
    createHash("sha256").update(`${seed}:${count++}`).digest().readUInt32BE() % limit;
  return { below, pick: <T>(choices: readonly T[]) => choices[below(choices.length)]! };
}
