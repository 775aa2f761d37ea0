// client-node as its own examples use it, with a generation filter and 32 patches at a time.
import * as k8s from "@kubernetes/client-node";
import pLimit from "p-limit";
import { config, PATH, wantedStatus, whenTold, wrote } from "./protocol.mjs";

whenTold(async () => {
  const kubeconfig = new k8s.KubeConfig();
  kubeconfig.loadFromDefault();
  const api = kubeconfig.makeApiClient(k8s.CustomObjectsApi);
  const where = {
    group: "bench.example.com",
    version: "v1",
    plural: "widgets",
    namespace: config.namespace,
  };
  const merge = k8s.setHeaderOptions("Content-Type", k8s.PatchStrategy.MergePatch);
  const limit = pLimit(32);
  const reconcile = (widget) => {
    const status = wantedStatus(widget);
    if (!status) return;
    void limit(() =>
      api
        .patchNamespacedCustomObjectStatus(
          { ...where, name: widget.metadata.name, body: { status } },
          merge,
        )
        .then(wrote),
    );
  };
  const informer = k8s.makeInformer(kubeconfig, PATH, () => api.listNamespacedCustomObject(where));
  informer.on("add", reconcile);
  informer.on("update", reconcile);
  await informer.start();
});
