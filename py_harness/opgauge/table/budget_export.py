"""Prints `Kernel dtype ulps` lines, from which the build makes the C++ suites' default tolerances."""

from opgauge.dtypes import ALL
from opgauge.table.registry import OPS
from opgauge.table.spellings import TENSORFLOW_KERNELS

if __name__ == "__main__":
    for kernel, name in TENSORFLOW_KERNELS.items():
        for dtype in ALL:
            print(kernel, dtype.name, f"{OPS[name].budget.ulps(dtype):g}")
