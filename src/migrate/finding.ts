import type { Live } from "./inventory.ts";

type FindingReason =
  | "Unsupported"
  | "Invalid"
  | "Pattern"
  | "OperatorIdentity"
  | "ServiceAccount"
  | "CannotCreate"
  | "KeyMaterial"
  | "TokenType"
  | "Version"
  | "SeveralInstalls"
  | "NameInBoth"
  | "KubesealAddress";

export interface Finding {
  kind: string;
  namespace?: string | undefined;
  name: string;
  reason: FindingReason;
  message: string;
}

export const about = (
  { kind, metadata: { namespace, name } }: Live,
  reason: FindingReason,
  message: string,
): Finding => ({
  kind,
  namespace,
  name,
  reason,
  message,
});
