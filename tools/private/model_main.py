"""Runs `opgauge judge` as a Bazel test, on the target's backend."""

import os
import sys
from pathlib import Path

from opgauge.cli.app import main
from opgauge.testing.backends import current_backend, current_plugin

if __name__ == "__main__":
    # A filter names the cases of other targets. With no file of its own, Bazel would count this as one.
    if os.environ.get("TESTBRIDGE_TEST_ONLY"):
        Path(os.environ["XML_OUTPUT_FILE"]).write_text("<testsuites/>")
        sys.exit()
    options = [f"--backend={current_backend()}", f"--junit={os.environ['XML_OUTPUT_FILE']}"]
    options.append(f"--json={os.environ['TEST_UNDECLARED_OUTPUTS_DIR']}/results.json")
    if current_plugin() and "--engine=jax" in sys.argv:
        options.append(f"--plugin={current_plugin()}")
    sys.argv[1:1] = ["judge", *options]
    main()
