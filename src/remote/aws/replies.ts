// The SDK accepts any 200 reply, and leaves the fields that it lacks undefined. That must not pass for an empty result.
import * as z from "zod";
import { Problem } from "../../problem.ts";

const withArn = z.object({ ARN: z.string() });
const parameter = z.object({ Name: z.string(), Value: z.string() });

const shapes: Record<string, z.ZodType> = {
  "secretsmanager:GetSecretValue": z.union([
    z.object({ SecretString: z.string() }),
    z.object({ SecretBinary: z.instanceof(Uint8Array) }),
  ]),
  "secretsmanager:ListSecrets": z.object({ SecretList: z.array(z.object({ Name: z.string() })) }),
  "secretsmanager:DescribeSecret": withArn,
  "secretsmanager:CreateSecret": withArn,
  "secretsmanager:PutSecretValue": withArn,
  "secretsmanager:UpdateSecretVersionStage": withArn,
  "secretsmanager:DeleteSecret": withArn,
  "ssm:GetParameter": z.object({ Parameter: parameter }),
  "ssm:GetParametersByPath": z.object({ Parameters: z.array(parameter) }),
  "ssm:DescribeParameters": z.object({ Parameters: z.array(z.object({ Name: z.string() })) }),
  "ssm:ListTagsForResource": z.object({ TagList: z.array(z.unknown()) }),
  "ssm:PutParameter": z.object({ Version: z.number() }),
  "sts:GetCallerIdentity": z.object({ Account: z.string() }),
};

export function checkReply<Reply>(action: string, reply: Reply): Reply {
  if (shapes[action]?.safeParse(reply).success !== false) return reply;
  throw new Problem("InvalidReply", `the answer to AWS ${action} is incomplete. Check the endpoint and any proxy.`);
}
