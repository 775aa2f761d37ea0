import { join } from "node:path";
import { expect, test } from "vitest";
import { readManifests } from "../../cli/read-manifests.ts";
import { Provider } from "../../controllers/app-configuration/provider.ts";
import { crdOf } from "../../operator/index.ts";
import type { Schema } from "../../operator/structural-schema.ts";
import { describeOperator } from "./cases/index.ts";
import { World } from "./world.ts";

const CRD = join(
  process.env.CORPUS ?? "",
  "app-configuration/azconfig.io_azureappconfigurationproviders.yaml",
);

/** Every field with its type, default, choices, and whether it must be given. */
function fields(schema: Schema, path = "", required = false): string[] {
  const children = Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
    fields(
      field,
      `${path}.${name}`,
      !!schema.required?.includes(name) && field.default === undefined,
    ),
  );
  const own = JSON.stringify([path, schema.type, schema.default, schema.enum, required]);
  return [own, ...children, ...(schema.items ? fields(schema.items, `${path}[]`) : [])].sort();
}

test("our CRD has the names and every field of upstream's", async () => {
  const [theirs, ours] = [(await readManifests(CRD))[0]!, crdOf(Provider)].map(
    ({ metadata, spec }) => {
      const { scope, versions } = spec as {
        scope: string;
        versions: { schema: { openAPIV3Schema: Schema } }[];
      };
      const { spec: body, status } = versions[0]!.schema.openAPIV3Schema.properties!;
      return [metadata.name, scope, ...fields(body!, "spec"), ...fields(status!, "status")];
    },
  );
  expect(ours).toEqual(theirs);
});

describeOperator(new World(CRD));
