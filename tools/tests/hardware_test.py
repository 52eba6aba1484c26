import pytest

from toolchain.hardware import describe

GPU = "sys/bus/pci/devices/0000:01:00.0/"
MACHINE = {
    "proc/cpuinfo": "model name\t: Chip\ncpu MHz\t\t: 2000\nflags\t\t: sse avx2\n\nmodel name\t: Chip\n",
    GPU + "class": "0x030200\n",
    GPU + "vendor": "0x10de\n",
    GPU + "device": "0x2330\n",
    GPU + "driver/module/version": "580.1\n",
}


def described(root, old="", new=""):
    for name, text in MACHINE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace(old, new))
    return describe(root)


@pytest.mark.parametrize(
    ("old", "new"), [("Chip", "Other"), ("avx2", "avx2 avx512f"), ("0x2330", "0x2335"), ("580.1", "580.2")]
)
def test_other_hardware_reads_differently(tmp_path, old, new):
    assert described(tmp_path) != described(tmp_path, old, new)


def test_the_clock_speed_plays_no_part(tmp_path):
    assert described(tmp_path) == described(tmp_path, "2000", "3100")


def test_an_nvidia_gpu_is_named_since_the_cuda_libraries_depend_on_it(tmp_path):
    assert "NVIDIA 0x2330 driver 580.1" in described(tmp_path)
