/** Where a program's makers publish it, and the file that gives its SHA-256. */
export interface Release {
  url: string;
  checksums: string;
  /** The program's path inside the archive; absent when the download is the program itself. */
  member?: string;
}

/** An operating system and a processor, under Go's names. */
export interface Platform {
  os: string;
  arch: string;
}

export interface Source {
  /** conda-forge packages. They share one environment, whose folder is named after the first. */
  conda: [string, ...string[]];
  /** Undefined when the makers publish nothing for the platform. */
  release: (platform: Platform) => Release | undefined;
}

const KUBERNETES = "1.34.3";
const ETCD = "3.6.5";
const VAULT = "2.0.1";
const KUBESEAL = "0.27.1";
const HELM = "4.2.0";
const KUSTOMIZE = "5.8.1";
// 3.13.2 computes a wrong MAC for a comment in a list.
const SOPS = "3.13.1";
const AGE = "1.3.1";

const kubernetes = (program: string, side: "server" | "client"): Source => ({
  conda: [`kubernetes-${side}=${KUBERNETES}`],
  release: ({ os, arch }) => {
    if (side === "server" && os !== "linux") return undefined;
    const url = `https://dl.k8s.io/release/v${KUBERNETES}/bin/${os}/${arch}/${program}`;
    return { url, checksums: `${url}.sha256` };
  },
});

const archive = (base: string, file: string, checksums: string, member: string): Release => ({
  url: `${base}/${file}`,
  checksums: `${base}/${checksums}`,
  member,
});

/** Every outside program that the sandbox and the tests run. */
export const CATALOG = {
  "kube-apiserver": kubernetes("kube-apiserver", "server"),
  "kube-controller-manager": kubernetes("kube-controller-manager", "server"),
  kubectl: kubernetes("kubectl", "client"),
  etcd: {
    conda: ["etcd"],
    release: ({ os, arch }) => {
      const name = `etcd-v${ETCD}-${os}-${arch}`;
      const base = `https://github.com/etcd-io/etcd/releases/download/v${ETCD}`;
      return archive(base, `${name}.${os === "linux" ? "tar.gz" : "zip"}`, "SHA256SUMS", `${name}/etcd`);
    },
  },
  vault: {
    conda: ["vault=2.0"],
    release: ({ os, arch }) => {
      const base = `https://releases.hashicorp.com/vault/${VAULT}`;
      return archive(base, `vault_${VAULT}_${os}_${arch}.zip`, `vault_${VAULT}_SHA256SUMS`, "vault");
    },
  },
  kubeseal: {
    conda: [`kubeseal=${KUBESEAL}`],
    release: ({ os, arch }) => {
      const base = `https://github.com/bitnami-labs/sealed-secrets/releases/download/v${KUBESEAL}`;
      const checksums = `sealed-secrets_${KUBESEAL}_checksums.txt`;
      return archive(base, `kubeseal-${KUBESEAL}-${os}-${arch}.tar.gz`, checksums, "kubeseal");
    },
  },
  helm: {
    conda: ["kubernetes-helm=4.2"],
    release: ({ os, arch }) => {
      const file = `helm-v${HELM}-${os}-${arch}.tar.gz`;
      return archive("https://get.helm.sh", file, `${file}.sha256sum`, `${os}-${arch}/helm`);
    },
  },
  kustomize: {
    conda: ["kustomize=5"],
    release: ({ os, arch }) => {
      const base = `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv${KUSTOMIZE}`;
      return archive(base, `kustomize_v${KUSTOMIZE}_${os}_${arch}.tar.gz`, "checksums.txt", "kustomize");
    },
  },
  sops: {
    conda: [`go-sops=${SOPS}`],
    release: ({ os, arch }) => {
      const base = `https://github.com/getsops/sops/releases/download/v${SOPS}`;
      return { url: `${base}/sops-v${SOPS}.${os}.${arch}`, checksums: `${base}/sops-v${SOPS}.checksums.txt` };
    },
  },
  // Its makers publish no checksums.
  age: { conda: [`age=${AGE}`], release: () => undefined },
  "age-keygen": { conda: [`age=${AGE}`], release: () => undefined },
  moto_server: { conda: ["moto", "flask", "flask-cors"], release: () => undefined },
  postgres: { conda: ["postgresql=17"], release: () => undefined },
} satisfies Record<string, Source>;

export type Program = keyof typeof CATALOG;
