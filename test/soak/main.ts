import { Command, Option } from "commander";
// @ts-expect-error It is plain JavaScript, because Node loads it as a hook.
import { SAFEGUARDS } from "./safeguards.mjs";
import { type SoakOptions, soak } from "./soak.ts";

const options = new Command("npm run soak --")
  .option("--seed <n>", "fixes the order of faults and edits", Number, 1)
  .option("--minutes <m>", "how long faults are injected", Number, 5)
  .addOption(
    new Option("--without <safeguard>", "cut one safeguard out, to see the checker fail").choices(
      Object.keys(SAFEGUARDS),
    ),
  )
  .parse()
  .opts<SoakOptions>();

const { faults, problems, writes, runs, refused } = await soak(options);
if (problems.length > 0) {
  console.log("Timeline:");
  for (const { from, to, what, pid } of faults)
    console.log(`  ${from} +${to - from} ms  ${what}${pid ? ` (pid ${pid})` : ""}`);
  console.log(
    `Problems:\n${problems
      .slice(0, 20)
      .map((problem) => `  ${problem}`)
      .join("\n")}`,
  );
}
console.log(
  `Seed ${options.seed}: ${faults.length} faults, ${writes} writes, ${runs} runs, ${refused} refused writes, ${problems.length} problems`,
);
process.exit(problems.length > 0 ? 1 : 0);
