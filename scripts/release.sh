#!/usr/bin/env bash
# Makes a release's files from a finished build: the npm package, and the chart and manifests for one image repository.
set -euo pipefail
[ $# -eq 2 ] || { echo "usage: scripts/release.sh IMAGE_REPOSITORY FOLDER" >&2; exit 2; }
image=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."
version=$(node -p 'require("./package.json").version')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -R deploy/chart "$work/chart"
sed "s|^  repository: .*|  repository: $image|" deploy/chart/values.yaml > "$work/chart/values.yaml"
helm package "$work/chart" --destination "$work" > /dev/null
# Helm and npm would give their archives the same name.
mv "$work/sealwright-$version.tgz" "$out/sealwright-chart-$version.tgz"
helm template sealwright "$work/chart" -n kube-system --set crds.install=false > "$out/operator.yaml"
# The CRDs of the default features, as in operator.yaml.
cat deploy/chart/definitions/{encrypted,external,sealed}.yaml > "$out/crds.yaml"

# Packing from a copy that has no scripts keeps npm from building again.
mkdir "$work/package"
cp -R dist examples LICENSE README.md "$work/package"
node -p 'const { scripts, devDependencies, ...rest } = require("./package.json"); JSON.stringify(rest, null, 2)' \
  > "$work/package/package.json"
(cd "$work/package" && npm pack --silent --pack-destination "$out" > /dev/null)

# The folder may already hold the archives of the binaries.
(cd "$out" && sha256sum -- *gz *.yaml > SHA256SUMS)
