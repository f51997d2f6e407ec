# Copy this file to .github/workflows/. It expects your program that calls scenarios.Main
# in ./test/simulate, your scenario files in test/scenarios, and reconsim as a tool:
#   go get -tool github.com/reconsim/reconsim/cmd/reconsim
name: reconsim

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o simulate ./test/simulate
      - name: Run this shard's seeds
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # The same for all shards and for a rerun, and new for each run of the workflow.
          SEED: ${{ github.run_number }}000000
        # The merge gives the verdict. Only bad input (exit code 2) fails a shard.
        run: ./simulate test/scenarios --seed "$SEED" --runs 20000 --shard "$SHARD" --report report || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: report
          if-no-files-found: error
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: go tool reconsim merge shards --report report
      - if: ${{ !cancelled() && hashFiles('report/report.md') != '' }}
        run: |
          cat report/report.md >> "$GITHUB_STEP_SUMMARY"
          cat report/annotations.txt
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reconsim-report
          path: report
          overwrite: true
