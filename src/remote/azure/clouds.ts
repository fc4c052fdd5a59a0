import * as z from "zod";

export const environmentType = () =>
  z.enum(["PublicCloud", "USGovernmentCloud", "ChinaCloud", "GermanCloud", "AzureStackCloud"]).default("PublicCloud");
export type CloudName = z.infer<ReturnType<typeof environmentType>>;

/** The hosts and domains of each cloud. Those of an Azure Stack are its owner's choice. */
export const clouds: Partial<Record<CloudName, Record<"login" | "vault" | "management" | "registry", string>>> = {
  PublicCloud: {
    login: "login.microsoftonline.com",
    vault: "vault.azure.net",
    management: "management.azure.com",
    registry: "azurecr.io",
  },
  USGovernmentCloud: {
    login: "login.microsoftonline.us",
    vault: "vault.usgovcloudapi.net",
    management: "management.usgovcloudapi.net",
    registry: "azurecr.us",
  },
  ChinaCloud: {
    login: "login.chinacloudapi.cn",
    vault: "vault.azure.cn",
    management: "management.chinacloudapi.cn",
    registry: "azurecr.cn",
  },
  GermanCloud: {
    login: "login.microsoftonline.de",
    vault: "vault.microsoftazure.de",
    management: "management.microsoftazure.de",
    registry: "azurecr.de",
  },
};

export const isInDomain = ({ protocol, hostname }: URL, domain: string | undefined): boolean =>
  domain !== undefined && protocol === "https:" && `.${hostname}`.endsWith(`.${domain}`);
