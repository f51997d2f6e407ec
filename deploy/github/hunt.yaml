# Copy this file to .github/workflows/. It hunts in your operator's main, and runs your envtest
# suites under faults. If you have no such suites, take envtest out of both lists.
# It expects reconsim as a tool:
#   go get -tool github.com/reconsim/reconsim/cmd/reconsim
# A hunt needs Go 1.26 or 1.27, whichever version your go.mod names.
name: hunt

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        campaign: [hunt, envtest]
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26'
      - name: Run this shard's share
        env:
          CAMPAIGN: ${{ matrix.campaign == 'hunt' && 'hunt --runs 4000' || 'envtest --runs 48 -vet=off ./...' }}
          SHARD: ${{ matrix.shard }}/4
          # The same for all shards and for a rerun, and new for each run of the workflow.
          SEED: ${{ github.run_number }}000000
        # The merge gives the verdict. Only bad input (exit code 2) fails a shard.
        run: |
          read -ra campaign <<< "$CAMPAIGN"
          go tool reconsim "${campaign[@]}" --seed "$SEED" --shard "$SHARD" --report report || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.campaign }}-shard-${{ matrix.shard }}
          path: report
          if-no-files-found: error
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        campaign: [hunt, envtest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26'
      - uses: actions/download-artifact@v4
        with:
          pattern: ${{ matrix.campaign }}-shard-*
          path: shards
      - run: go tool reconsim merge shards --report report
      - if: ${{ !cancelled() && hashFiles('report/report.md') != '' }}
        run: |
          cat report/report.md >> "$GITHUB_STEP_SUMMARY"
          cat report/annotations.txt
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.campaign }}-report
          path: report
          overwrite: true
