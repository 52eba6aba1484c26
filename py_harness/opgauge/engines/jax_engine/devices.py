"""Finds the device that JAX is to run on."""

import os
from pathlib import Path
from typing import Any

import jax
from jax._src import xla_bridge

from opgauge.errors import UsageError

_PLUGIN_PLATFORM = "opgauge_plugin"


def find_devices(backend: str, plugin: str | None) -> list[Any]:
    try:
        devices = jax.devices(_register(plugin, backend) if plugin else backend)
    except UsageError:
        raise
    except Exception as error:
        wanted = f"plugin {plugin}" if plugin else f"a {backend} device"
        raise UsageError(f"JAX cannot start {wanted}: {str(error).strip().partition('\n')[0]}") from error
    kind = devices[0].device_kind
    if ("cpu" in (devices[0].platform.lower(), kind.lower())) != (backend == "cpu"):
        raise UsageError(f"{plugin or backend} runs on {kind}, not on a {backend}; say which with --backend")
    return list(devices)


def description(device: Any) -> str:
    version = device.client.platform_version.strip().rpartition("\n")[2]
    return str(
        device.device_kind if version in ("", device.device_kind) else f"{device.device_kind}, {version}"
    )


def create_options(backend: str) -> dict[str, Any] | None:
    """A GPU plugin takes most of the device's memory unless it is told otherwise, and workers share it."""
    wants_all = os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE", "false").lower() not in ("false", "0")
    return {"preallocate": wants_all} if backend == "gpu" else None


def _register(plugin: str, backend: str) -> str:
    """Gives the plugin's platform. No other is started."""
    platform = plugin
    if os.sep in plugin or plugin.endswith((".so", ".dylib")):
        if not Path(plugin).is_file():
            raise UsageError(f"no PJRT plugin at {plugin}")
        platform = _PLUGIN_PLATFORM
        if platform not in xla_bridge._backend_factories:
            path = str(Path(plugin).resolve())
            xla_bridge.register_plugin(platform, library_path=path, options=create_options(backend))
    jax.config.update("jax_platforms", platform)
    return platform
