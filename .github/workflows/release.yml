# Publishes a tag's packages, and only then moves main to it. docs/releasing.md gives the reasons.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

concurrency: release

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
          fetch-depth: 0
      - name: Check that main can be moved to this tag
        run: git merge-base --is-ancestor origin/main HEAD || { echo "Merge main into next, and tag again."; exit 1; }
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
        run: |
          case $GITHUB_REF_NAME in *-*) prerelease=true ;; *) prerelease=false ;; esac
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease"
          gh release upload "$GITHUB_REF_NAME" dist/*.tgz --clobber

  # The protection of main asks for a check of this name, which installable.yml makes for every other commit.
  installable:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Wait until the registry serves the pinned packages
        run: until npm run dist -- -published; do sleep 30; done

  move-main:
    needs: installable
    # A prerelease, which has a hyphen, is not for those who install from a hub.
    if: ${{ !contains(github.ref_name, '-') }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: git push origin HEAD:refs/heads/main
