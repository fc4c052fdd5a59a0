import { knowledgeOfFeatures } from "../../src/cli/check.ts";
import { checkFiles } from "../../src/inspect/check.ts";
import { findManifestFiles } from "../../src/manifests/files.ts";

const knowledge = await knowledgeOfFeatures();

/** What `sealwright check` finds in a file or a folder, without starting the program. */
export const findingsIn = async (path) =>
  checkFiles(await findManifestFiles([path]), { ...knowledge, sealingKeys: [], isExcluded: () => false });

export const SECRET =
  "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: MARKER-MARKER\n";
export const MIRROR = "reflector.v1.k8s.emberstack.com/";
export const EXTERNAL = `apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: db
spec:
  refreshInterval: 1h
  secretStoreRef:
    name: vault
  target:
    template:
      data:
        url: "{{ .password }}"
  data:
    - secretKey: password
      remoteRef:
        key: db
`;
