"""How workers share the machine's cores or accelerators."""

import os
from collections.abc import Mapping
from pathlib import Path

# The variables by which CUDA and ROCm are told which GPUs to use.
_VISIBILITY = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")
# Why a device did not start is only logged, and TensorFlow logs it as a warning.
_FULL_LOG = {"TF_CPP_MIN_LOG_LEVEL": "0"}
# Neither framework may claim all the memory, since workers can share a GPU.
_SHARED_MEMORY = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "TF_FORCE_GPU_ALLOW_GROWTH": "true"}


def worker_settings(
    backend: str, jobs: int | None, environment: Mapping[str, str] = os.environ, root: Path = Path("/")
) -> list[dict[str, str]]:
    """For each worker, the environment variables to add. By default there is one per core, or per GPU."""
    if backend == "cpu":
        return [{} for _ in range(jobs or _cores())]
    defaults = _FULL_LOG | (_SHARED_MEMORY if backend == "gpu" else {})
    shared = {name: value for name, value in defaults.items() if name not in environment}
    own = (_gpu_choices(environment, root) if backend == "gpu" else []) or [{}]
    return [shared | own[number % len(own)] for number in range(jobs or len(own))]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _gpu_choices(environment: Mapping[str, str], root: Path) -> list[dict[str, str]]:
    for variable in _VISIBILITY:
        if variable in environment:  # An empty list hides every GPU, and stays as it is.
            return [{variable: gpu.strip()} for gpu in environment[variable].split(",") if gpu.strip()]
    if nvidia := list(root.glob("dev/nvidia[0-9]*")):
        return [{"CUDA_VISIBLE_DEVICES": str(number)} for number in range(len(nvidia))]
    # ROCm lists the CPUs among its nodes, with an id of 0.
    nodes = root.glob("sys/class/kfd/kfd/topology/nodes/*/gpu_id")
    amd = [node for node in nodes if os.access(node, os.R_OK) and node.read_text().strip() != "0"]
    return [{"HIP_VISIBLE_DEVICES": str(number)} for number in range(len(amd))]
