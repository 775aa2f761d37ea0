/** One operator serves all these cases, since two would fight over the same resources. */
import { beforeAll, describe } from "vitest";
import { admissionCases } from "./admission.cases.ts";
import { failureCases } from "./failures.cases.ts";
import { useSdewan } from "./harness.ts";
import { indirectCases } from "./indirect.cases.ts";
import { restartCases } from "./restart.cases.ts";
import { syncCases } from "./sync.cases.ts";

const harness = useSdewan();
beforeAll(() => harness.start({}, { crds: true }));

describe("keeping a CNF in sync", () => syncCases(harness));
describe("admission", () => admissionCases(harness));
describe("failures", () => failureCases(harness));
describe("kinds that depend on pods and names", () => indirectCases(harness));
describe("after a restart with other settings and no admission", () => restartCases(harness));
