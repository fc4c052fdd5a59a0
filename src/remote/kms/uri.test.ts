import { expect, test } from "vitest";
import { parseKmsUri } from "./uri.ts";

const ID = "1234abcd-12ab-34cd-56ef-1234567890ab";

test.for([
  [`awskms:///${ID}`, false],
  [`awskms:///mrk-${ID.replaceAll("-", "")}`, false],
  ["awskms:///alias/team/sealing", false],
  [`awskms:///arn:aws-cn:kms:cn-north-1:111122223333:key/${ID}`, false],
  ["awskms:///arn:aws:kms:us-east-2:111122223333:alias/sealing", false],
  [`awskms://localhost:4566/${ID}`, true],
  ["gcpkms://projects/example.com:p/locations/global/keyRings/r/cryptoKeys/k", false],
  ["azurekms://shop.vault.azure.net/k", false],
  ["azurekms://shop.managedhsm.azure.net/k/0123abcd", false],
  ["azurekms://shop.vault.azure.net.example.com/k", true],
  ["azurekms://shop.vault.azure.net:8443/k", true],
  ["hashivault://sealing.v2", false],
])("%s is a key's URI, and chooses its server: %s", ([uri, namesServer]) => {
  expect(parseKmsUri(uri)).toMatchObject({ namesServer });
});

test.for([
  "awskms://alias/sealing",
  `awskms://user@host/${ID}`,
  "gcpkms://projects/p/locations/l/keyRings/r/cryptoKeys/k/cryptoKeyVersions/1",
  "gcpkms://projects/p/locations/l/keyRings/r/cryptoKeys/k:destroy",
  "azurekms://shop/k",
  "azurekms://example.com#.vault.azure.net/k",
  "azurekms://shop.vault.azure.net/../secrets",
  "hashivault://",
  "hashivault://../../sys/seal",
  "hashivault://k\n",
])("%j is not", (uri) => expect(parseKmsUri(uri)).toBeUndefined());
