import * as z from "zod";

export const settingsSchema = z.object({
  configMap: z
    .string()
    .regex(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "expected the name of a ConfigMap")
    .default("amazon-vpc-cni")
    .describe("The ConfigMap in kube-system that switches Windows IPAM on"),
  allowedUsers: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("Who may write a pod's address. Default: the workers' service account"),
  region: z.string().min(1).optional().describe("The AWS region. Default: the SDK's"),
  endpoint: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The EC2 endpoint. Default: the region's"),
  callsPerSecond: z.number().positive().default(12).describe("EC2 calls, over all workers"),
  burst: z.int().positive().default(18).describe("EC2 calls that may go at once"),
  coolDownSeconds: z
    .number()
    .positive()
    .max(3600)
    .default(30)
    .describe("How long a freed address rests before its next pod"),
});

export type Settings = z.output<typeof settingsSchema>;
