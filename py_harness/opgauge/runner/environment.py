"""What a results file says about where it was made."""

import os
from importlib import metadata

import numpy as np

from opgauge.engines.base import Engine
from opgauge.engines.registry import EngineSpec
from opgauge.results.model import Environment

# The variables that change which code an engine runs.
FLAGS = (
    "XLA_FLAGS",
    "TF_XLA_FLAGS",
    "TF_ENABLE_ONEDNN_OPTS",
    "ONEDNN_MAX_CPU_ISA",
    "NPY_DISABLE_CPU_FEATURES",
)


def environment_of(spec: EngineSpec, engine: Engine) -> Environment:
    versions = {str(package): str(version) for package, version in engine.versions().items()}
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return Environment(
        engine=spec.name,
        backend=spec.backend,
        plugin=spec.plugin,
        kernels=spec.kernels_file,
        device=str(engine.device),
        versions=versions
        | {name: metadata.version(name) for name in ("numpy", "gmpy2") if name not in versions},
        seed=0,
        flags={name: os.environ[name] for name in FLAGS if name in os.environ},
        untested=[] if "gradients" in engine.features else ["gradients"],
        cpu_features=[name for name, present in features.items() if present],
    )
