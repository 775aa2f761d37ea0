import { describeOperator } from "./cases/index.ts";
import { World } from "./world.ts";

describeOperator(new World());
