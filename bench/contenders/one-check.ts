import { defineOperator, deny, Pod, validate } from "kubeloop";

const noPrivilege = validate(Pod, (pod) => {
  if (pod.spec?.containers.some((container) => container.securityContext?.privileged)) {
    return deny("Privileged containers are not allowed");
  }
});

export default defineOperator({ name: "one-check", webhooks: [noPrivilege] });
