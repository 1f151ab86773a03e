name: Test

on:
  push:
    branches: [main, next]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            chromium: /usr/bin/google-chrome
          - os: macos-latest
            chromium: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
          - os: windows-latest
            chromium: C:\Program Files\Google\Chrome\Application\chrome.exe
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm test
        env:
          CHROMIUM: ${{ matrix.chromium }}

  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: '**/go.sum'
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm run lint
      # Builds all six binaries. Pins that are out of date fail only a release, and a commit for main.
      - run: npm run dist
