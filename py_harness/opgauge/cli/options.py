"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

EngineName = Annotated[
    str,
    Option(
        "--engine",
        metavar="E",
        help="jax, tf, tf-xla, tflite, iree, numpy, module:NAME or class:MODULE.CLASS.",
    ),
]
Backend = Annotated[str, Option("--backend", metavar="B", help="cpu, gpu or tpu.")]
Plugin = Annotated[
    str | None,
    Option("--plugin", metavar="PATH", help="A PJRT plugin's library, or an installed JAX plugin's name."),
]
Kernels = Annotated[
    Path | None,
    Option("--kernels", metavar="FILE.py", help="Run this file, and take its Kernel objects as ops."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", min=1, metavar="N", help="Workers. By default one per core, or per accelerator."),
]
Timeout = Annotated[
    float, Option("--timeout", min=0.1, metavar="SECONDS", help="When a case counts as hung.")
]
Ops = Annotated[list[str] | None, Option("--op", metavar="NAME", help="Repeatable.")]
Dtypes = Annotated[list[str] | None, Option("--dtype", metavar="NAME", help="Repeatable.")]
Seed = Annotated[int, Option("--seed", min=0, metavar="N", help="Seeds the random inputs.")]
Pedantic = Annotated[
    bool, Option("--pedantic", help="Report flushed subnormals and C99 Annex G's finer points.")
]
ShardText = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Run part I of N; see `opgauge merge`.")
]
ExpectationFiles = Annotated[
    list[Path] | None, Option("--expectations", metavar="FILE", help="Your own expectations. Repeatable.")
]
JsonFile = Annotated[Path | None, Option("--json", metavar="FILE", help="Write the results file.")]
JunitFile = Annotated[
    Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML, one test per case.")
]
Strict = Annotated[bool, Option("--strict", help="Fail on stale expectations.")]
Verbose = Annotated[bool, Option("--verbose", help="List every cause in the summary.")]
Ordinary = Annotated[
    bool, Option("--ordinary", help="Show, and fail on, only the findings that a real model could meet.")
]
