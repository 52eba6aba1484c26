"""What a machine with no accelerator can show of the way to one."""

import pytest

from command_line import opgauge
from opgauge.runner.devices import worker_settings
from planted import ENGINE, cases_in, plant


def chosen(settings):
    return [[f"{name}={value}" for name, value in each.items() if "VISIBLE" in name] for each in settings]


@pytest.mark.parametrize(
    ("environment", "jobs", "want"),
    [
        ({}, None, [["CUDA_VISIBLE_DEVICES=0"], ["CUDA_VISIBLE_DEVICES=1"]]),
        ({"CUDA_VISIBLE_DEVICES": ""}, None, [[]]),
        ({"CUDA_VISIBLE_DEVICES": "3"}, 2, [["CUDA_VISIBLE_DEVICES=3"]] * 2),
        ({"ROCR_VISIBLE_DEVICES": "2, 5"}, None, [["ROCR_VISIBLE_DEVICES=2"], ["ROCR_VISIBLE_DEVICES=5"]]),
    ],
)
def test_workers_take_the_visible_gpus_in_turn(tmp_path, environment, jobs, want):
    (tmp_path / "dev").mkdir()
    for name in ("nvidia0", "nvidia1", "nvidiactl"):
        (tmp_path / "dev" / name).touch()
    assert chosen(worker_settings("gpu", jobs, environment, tmp_path)) == want


def test_rocm_s_gpus_are_found_and_no_worker_claims_all_the_memory(tmp_path):
    for node, gpu_id in enumerate(["0", "51234"]):
        (folder := tmp_path / f"sys/class/kfd/kfd/topology/nodes/{node}").mkdir(parents=True)
        (folder / "gpu_id").write_text(gpu_id + "\n")
    (settings,) = worker_settings("gpu", None, {"TF_FORCE_GPU_ALLOW_GROWTH": "false"}, tmp_path)
    assert (settings["HIP_VISIBLE_DEVICES"], settings["XLA_PYTHON_CLIENT_PREALLOCATE"]) == ("0", "false")
    assert "TF_FORCE_GPU_ALLOW_GROWTH" not in settings


@pytest.mark.parametrize("ending", ["raise RuntimeError('no device')", "raise SystemExit(0)"])
def test_why_an_engine_did_not_start_is_told_from_its_log(tmp_path, ending):
    source = f"""
        from opgauge.engines.module import ModuleEngine
        class Device(ModuleEngine):
            def __init__(self, backend, plugin):
                os.write(2, b"Unable to load cuSPARSE\\n")
                {ending}
        """
    plant(tmp_path, source)
    told = opgauge("run --engine class:planted_numpy.Device --op exp --jobs 1", cwd=tmp_path, status=2)
    assert "engine did not start" in told and "Unable to load cuSPARSE" in told


@pytest.mark.parametrize("ops", ["negative,positive", "square,negative,positive"])
def test_an_error_that_breaks_the_device_is_not_blamed_on_later_ops(tmp_path, ops):
    source = """
        broken = []
        def asarray(x):
            if broken:
                raise RuntimeError("illegal address")
            return np.asarray(x)
        def negative(x):
            broken.append(True)
            raise RuntimeError("illegal address")
        """
    plant(tmp_path, source)
    opgauge("run", ENGINE, "--op", ops, "--dtype int8 --jobs 1 --json r.json", cwd=tmp_path, status=1)
    assert {case["op"] for case in cases_in(tmp_path / "r.json").values() if case["findings"]} == {"negative"}
