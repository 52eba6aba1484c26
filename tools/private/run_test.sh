#!/bin/sh
# Runs a test, and fails it if it left its marker behind. Bazel 7 names that file, but never looks at it.
"$@" || exit
if [ -e "${TEST_PREMATURE_EXIT_FILE:-}" ]; then
  echo "error: the test program exited prematurely, with status 0" >&2
  exit 1
fi
