name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v5
        with:
          path: ~/.cache/bazel-disk
          key: bazel-${{ hashFiles('tools/toolchain/pins/*.lock') }}-${{ github.sha }}
          restore-keys: bazel-${{ hashFiles('tools/toolchain/pins/*.lock') }}-
      - run: touch "$RUNNER_TEMP/start"
      - name: Presubmit, and on schedule the nightly tier too
        run: >-
          .ci/run --disk_cache="$HOME/.cache/bazel-disk"
          ${{ github.event_name == 'schedule' && '--config=nightly' || '' }}
      # Bazel trims its cache only while idle, which it never is here. It touches each entry that it uses.
      - name: Drop what this run did not use from the cache
        run: find "$HOME/.cache/bazel-disk" -type f ! -newer "$RUNNER_TEMP/start" -delete

  # To switch one on, set the repository variables GPU_RUNNER or TPU_RUNNER to a runner's label, and
  # GPU_PLUGIN or TPU_PLUGIN to the path of the PJRT plugin there. Pull requests never reach those runners.
  gpu:
    if: vars.GPU_RUNNER != '' && github.event_name != 'pull_request'
    runs-on: ${{ vars.GPU_RUNNER }}
    env:
      OPGAUGE_PLUGIN: ${{ vars.GPU_PLUGIN }}
    steps:
      - uses: actions/checkout@v5
      - run: tools/env python tools/count_cases.py bazel test --config=gpu --keep_going //...

  tpu:
    if: vars.TPU_RUNNER != '' && github.event_name != 'pull_request'
    runs-on: ${{ vars.TPU_RUNNER }}
    env:
      OPGAUGE_PLUGIN: ${{ vars.TPU_PLUGIN }}
    steps:
      - uses: actions/checkout@v5
      - run: tools/env python tools/count_cases.py bazel test --config=tpu --keep_going //...
