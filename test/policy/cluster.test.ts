// Webhooks on Kubernetes' own kinds need a cluster of their own, so these files share one.
import "./cel.cases.ts";
import "./generate.cases.ts";
import "./oracle.cases.ts";
import "./requests.cases.ts";
import "./rules.cases.ts";
