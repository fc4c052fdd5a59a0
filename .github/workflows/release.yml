name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  binary:
    strategy:
      matrix:
        include:
          - { platform: linux-amd64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-amd64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: windows-amd64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    # Node does not support a single executable on Intel Macs, so a failure there must not hold the release back.
    continue-on-error: ${{ matrix.platform == 'darwin-amd64' }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci --ignore-scripts && npm run build:binary
      - run: bash scripts/try-binary.sh build/sealwright*
      # Kubernetes publishes its servers for Linux only.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - if: runner.os == 'Linux'
        name: Run the CLI's tests against the binary
        run: |
          for program in kubectl helm kustomize; do sudo rm -f "$(command -v $program)"; done
          PATH="$RUNNER_TEMP/bin:$PATH" npm run test:binary
      - name: Pack it with the licences of all that it holds
        run: |
          cp LICENSE dist/THIRD-PARTY-LICENSES.txt build/
          cp "$(node -p 'path.join(process.execPath, process.platform === "win32" ? ".." : "../..", "LICENSE")')" build/NODE-LICENSE
          (cd build && tar -czf "../sealwright-${GITHUB_REF_NAME#v}-${{ matrix.platform }}.tar.gz" -- *)
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.platform }}
          path: sealwright-*.tar.gz
          if-no-files-found: error

  release:
    needs: [test, binary]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3
      - name: Check the tag, and name the image
        run: |
          test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
          echo "VERSION=${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          merge-multiple: true
          path: release
      - name: Build the package, the chart and the manifests, and list the checksums of every file
        run: npm ci && scripts/release.sh "$IMAGE" release
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          provenance: mode=max
          sbom: true
          tags: ${{ env.IMAGE }}:${{ env.VERSION }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.version=${{ env.VERSION }}
            org.opencontainers.image.licenses=Apache-2.0
      - name: Publish the chart and the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          helm push "release/sealwright-chart-$VERSION.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
