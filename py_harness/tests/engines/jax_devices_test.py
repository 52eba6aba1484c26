"""What a machine with no GPU can show of the way to one."""

from types import SimpleNamespace

import pytest

from opgauge.engines.jax_engine.devices import create_options, description


@pytest.mark.parametrize(("version", "want"), [("", "H100"), ("PJRT C API\ncuda 12080", "H100, cuda 12080")])
def test_a_device_is_described_with_or_without_a_platform_version(version, want):
    assert (
        description(SimpleNamespace(device_kind="H100", client=SimpleNamespace(platform_version=version)))
        == want
    )


def test_a_gpu_plugin_is_told_not_to_take_all_the_memory(monkeypatch):
    monkeypatch.delenv("XLA_PYTHON_CLIENT_PREALLOCATE", raising=False)
    assert (create_options("gpu"), create_options("cpu")) == ({"preallocate": False}, None)
