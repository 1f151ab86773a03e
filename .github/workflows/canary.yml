# Tries main, which is what users have, on the newest published Subscriptions and DSH.
name: Canary

on:
  schedule:
    - cron: '23 */6 * * *'
  workflow_dispatch:
    inputs:
      subscriptions:
        description: A version or tag of Subscriptions
        default: latest
      dsh:
        description: A version or tag of DSH
        default: latest

permissions:
  contents: read

jobs:
  canary:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This job runs code that nobody here has read, so it keeps no token and saves no cache.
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
          package-manager-cache: false
      - run: npm run canary -- "$SUBSCRIPTIONS" --dsh "$DSH"
        env:
          SUBSCRIPTIONS: ${{ inputs.subscriptions || 'latest' }}
          DSH: ${{ inputs.dsh || 'latest' }}
