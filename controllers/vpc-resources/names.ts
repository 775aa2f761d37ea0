/** Both the extended resource that a pod requests and the annotation that holds its address. */
export const ADDRESS = "vpc.amazonaws.com/PrivateIPv4Address";

/** On a Node: changes before any of its addresses goes back to EC2. */
export const RELEASE_MARK = "kubeloop.io/vpc-release";

/** On a waiting Pod: written only to move its version. */
export const FENCE = "kubeloop.io/vpc-fence";

/** The first one that is present counts. */
export const OS_LABELS = ["kubernetes.io/os", "beta.kubernetes.io/os"] as const;

export const SYSTEM = "kube-system";

/** The legacy allocator. While its Deployment exists, we stand aside. */
export const OLD_CONTROLLER = { namespace: SYSTEM, name: "vpc-resource-controller" };

export const HANDOVER = "vpc-handover";
export const NODES = "vpc-node";
