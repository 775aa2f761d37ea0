import { readFileSync } from "node:fs";
import Fastify from "fastify";

const read = (name) => readFileSync(`${process.argv[2]}/${name}`);
const app = Fastify({ https: { cert: read("tls.crt"), key: read("tls.key") } });
app.post("/", (request, reply) => {
  const response = { uid: request.body.request.uid, allowed: true };
  reply.send({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response });
});
await app.listen({ host: "127.0.0.1", port: 0 });
process.send(app.server.address().port);
process.on("disconnect", () => process.exit());
