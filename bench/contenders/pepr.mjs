// Pepr as a library, with a generation filter, a queue for each object and 32 patches at a time.
import { Server } from "node:net";
import pLimit from "p-limit";
import { a, Capability, K8s, PeprModule, RegisterKind } from "pepr";
import { config, wantedStatus, whenTold, wrote } from "./protocol.mjs";

class Widget extends a.GenericKind {}
RegisterKind(Widget, {
  group: "bench.example.com",
  version: "v1",
  kind: "Widget",
  plural: "widgets",
});

const capability = new Capability({ name: "bench", description: "" });
const limit = pLimit(32);

if (config.admissionPort) {
  capability
    .When(a.Pod)
    .IsCreated()
    .Validate((request) =>
      request.Raw.spec.containers.some((container) => container.securityContext?.privileged)
        ? request.Deny("Privileged containers are not allowed")
        : request.Approve(),
    );
} else {
  capability
    .When(Widget)
    .IsCreatedOrUpdated()
    .InNamespace(config.namespace)
    .Reconcile(async (widget) => {
      const status = wantedStatus(widget);
      const { name, namespace } = widget.metadata;
      if (status)
        await limit(() =>
          K8s(Widget).PatchStatus({ metadata: { name, namespace }, status }).then(wrote),
        );
    });
}

whenTold(async () => {
  const pepr = { uuid: "bench", onError: "reject", alwaysIgnore: { namespaces: [] } };
  const module = new PeprModule({ description: "", pepr }, [capability], { deferStart: true });
  if (!config.admissionPort) return;
  // Pepr would listen on every address.
  Server.prototype.listen = new Proxy(Reflect.get(Server.prototype, "listen"), {
    apply: (listen, server, [port]) => listen.call(server, port, "127.0.0.1"),
  });
  module.start(config.admissionPort);
});
