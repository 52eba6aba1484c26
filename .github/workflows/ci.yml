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
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/bazel-disk
          key: bazel-${{ hashFiles('tools/toolchain/pins/*.lock') }}-${{ github.sha }}
          restore-keys: bazel-${{ hashFiles('tools/toolchain/pins/*.lock') }}-
      - name: Presubmit, and on schedule the nightly tier too
        run: >-
          .ci/run --disk_cache="$HOME/.cache/bazel-disk" --experimental_disk_cache_gc_max_size=2G
          ${{ github.event_name == 'schedule' && '--config=nightly' || '' }}

  # To switch one on, set the repository variables GPU_RUNNER or TPU_RUNNER to a runner's label, and
  # GPU_PLUGIN or TPU_PLUGIN to the path of the PJRT plugin there. Pull requests never reach those runners.
  gpu:
    if: vars.GPU_RUNNER != '' && github.event_name != 'pull_request'
    runs-on: ${{ vars.GPU_RUNNER }}
    env:
      OPGAUGE_PLUGIN: ${{ vars.GPU_PLUGIN }}
    steps:
      - uses: actions/checkout@v4
      - run: tools/env python tools/count_cases.py bazel test --config=gpu --keep_going //...

  tpu:
    if: vars.TPU_RUNNER != '' && github.event_name != 'pull_request'
    runs-on: ${{ vars.TPU_RUNNER }}
    env:
      OPGAUGE_PLUGIN: ${{ vars.TPU_PLUGIN }}
    steps:
      - uses: actions/checkout@v4
      - run: tools/env python tools/count_cases.py bazel test --config=tpu --keep_going //...
