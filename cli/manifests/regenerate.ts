// `npm run manifests`. A test fails while the committed files differ from these.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../package.ts";
import { builtInManifests } from "./built-ins.ts";
import { writeFiles } from "./files.ts";

const dir = join(PACKAGE_ROOT, "manifests");
const texts = await builtInManifests();
await rm(dir, { recursive: true, force: true });
await writeFiles(dir, texts);
