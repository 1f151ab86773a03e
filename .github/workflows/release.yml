name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Rebuild the binaries that the tag's manifest pins
        run: npm run dist -- -release "$GITHUB_REF_NAME"
      # The plugin goes last, so that it is never installable without its binary. A rerun skips what is already there.
      - name: Publish to npm
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NODE_AUTH_TOKEN"
          version=${GITHUB_REF_NAME#v}
          case $version in *-*) channel=next ;; *) channel=latest ;; esac
          for name in $(jq -r '.platforms[].package' manifest.json) dsh-channel-guard; do
            tarball=./dist/$name-$version.tgz
            integrity=sha512-$(openssl dgst -sha512 -binary "$tarball" | base64 -w0)
            if [ "$(npm view "$name@$version" dist.integrity 2>/dev/null)" != "$integrity" ]; then
              npm publish "$tarball" --provenance --access public --tag "$channel"
            fi
          done
      - name: Attach the tarballs to a GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.tgz --verify-tag --generate-notes
