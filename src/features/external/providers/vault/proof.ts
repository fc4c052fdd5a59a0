/** What an auth method shows to Vault. */
export interface Proof {
  /** Whatever tells this login from another at the same path. */
  identity: unknown;
  /** Called for each login, since a service account's token is short-lived. */
  body: () => Promise<object>;
}
