/** Every kind of failure. docs/reasons.md explains each, and a test keeps the two in step. */
// prettier-ignore
export const REASONS = [
  // Any feature
  "ApiError", "BackupFull", "CannotListen", "Contested", "CrdBeingDeleted", "HeldByAnother", "Immutable", "InstallKeyUnusable",
  "InternalError", "InvalidReference", "InvalidSpec", "InvalidTarget", "JournalUnreadable", "KeyMaterial", "KeyRetired",
  "NotManaged", "OverBudget", "Paused", "RecreateRefused", "SecretMissing", "TemplateError", "TypeNotAllowed",
  // SealedSecrets and EncryptedSecrets
  "ConfigNotFound", "CredentialsMissing", "DecryptionFailed", "InvalidConfig", "InvalidCredentials", "KeysElsewhere",
  "KeyStoreDamaged", "KeyStoreMissing", "KmsError", "NamespaceNotAllowed", "NoKeys", "NotRecreated",
  // SopsSecrets
  "NoKeyFits",
  // Mirrors
  "InvalidAnnotation", "LabelsNotAllowed", "NameTaken", "SourceNotAllowed", "WrongType",
  // Stores
  "Denied", "Forbidden", "ForbiddenServer", "InvalidReply", "LoginFailed", "MissingReference", "NeedsConsumer",
  "OperatorIdentity", "PendingDeletion", "Redirected", "Sealed", "Throttled", "UnknownMount", "Unreachable",
  "Unsupported", "Untrusted", "WrongVersion",
  // ExternalSecrets and PushSecrets
  "Conflict", "ErrorAnnotation", "Errored", "GeneratedValueUnknown", "InvalidKey", "InvalidPattern", "InvalidValue",
  "LedgerUnreadable", "Lost", "MeaningChanged", "Missing", "NotOwned", "NotRun", "PodsUnseen", "SourceDeleted",
] as const;

export type Reason = (typeof REASONS)[number];

/** A place in a manifest, such as `["spec", "data", 0]`. */
export type Path = readonly (string | number)[];

/**
 * A failure that is safe to show. Its message reaches status, Events and logs, so it is built from fixed text and
 * names, never from a value or from what a parser or a server said. It gives the cause and the cure.
 */
export class Problem extends Error {
  override readonly name = "Problem";

  /** @param field the field at fault, for the CLI to point at its line. */
  constructor(
    readonly reason: Reason,
    message: string,
    readonly field?: Path,
  ) {
    super(message);
  }
}
