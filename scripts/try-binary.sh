#!/usr/bin/env bash
# Shows that a binary works on this system, with no cluster and no Node: it seals, edits and opens a Secret whose
# template needs a thread, and answers to its other names.
set -euo pipefail
[ $# -eq 1 ] || { echo "usage: scripts/try-binary.sh BINARY" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
suffix=$([[ $1 != *.exe ]] || echo .exe)
for name in sealwright kubeseal kubectl-sealwright; do cp "$1" "$work/$name$suffix"; done
cd "$work"
# Git's bash on Windows would take the subject for a path.
MSYS_NO_PATHCONV=1 openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=try -keyout key.pem -out cert.pem 2> /dev/null
as() { PATH="$work" "./$1" "${@:2}"; }

ciphertext=$(printf first | as kubeseal --raw --cert cert.pem --name db -n shop)
cat > db.yaml << END
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: { name: db, namespace: shop }
spec:
  encryptedData:
    user: $ciphertext
  template:
    data:
      line: "{{ .user }}:{{ .password }}:{{ bcrypt .password | trunc 4 }}"
END
printf second | as sealwright set db.yaml password --cert cert.pem
as kubectl-sealwright unseal db.yaml --backup key.pem --key line > line
[ "$(cat line)" = 'first:second:$2a$' ] || { echo "the template gave: $(cat line)" >&2; exit 1; }
echo "$1 works"
