# Runs on a self-hosted Debian 12 runner labelled `ibverify`. Pull requests never
# start it, so that a fork's code cannot reach the lab.
name: nightly

on:
  schedule:
    - cron: "30 1 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept this run's findings as the baseline
        type: boolean

permissions:
  contents: read

concurrency:
  group: nightly

jobs:
  nightly:
    runs-on: [self-hosted, linux, ibverify]
    timeout-minutes: 1200
    env:
      IBVERIFY_LAB: ${{ vars.IBVERIFY_LAB }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The history lives outside the checkout, which each run cleans.
      - name: Run
        run: |
          state=$HOME/.local/state/ibverify
          status=0
          ci/nightly --state "$state" ${{ inputs.accept && '--accept' || '' }} || status=$?
          if [ "$status" -le 1 ]; then cp -RL "$state/latest" "$RUNNER_TEMP/night"; fi
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: ${{ runner.temp }}/night
