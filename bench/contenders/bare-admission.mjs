// The floor: a Fastify route that only answers.
import { readFileSync } from "node:fs";
import Fastify from "fastify";
import { config, whenTold } from "./protocol.mjs";

whenTold(async () => {
  const read = (name) => readFileSync(`${config.tlsDir}/${name}`);
  const app = Fastify({ https: { cert: read("tls.crt"), key: read("tls.key") } });
  app.post("/", (request, reply) => {
    const response = { uid: request.body.request.uid, allowed: true };
    reply.send({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response });
  });
  await app.listen({ host: "127.0.0.1", port: config.admissionPort });
});
