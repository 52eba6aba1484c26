"""By backend, the dtypes whose subnormals XLA and TensorFlow flush to zero. The C++ suites read this too."""

from opgauge.dtypes import BFLOAT16, FLOAT32, FLOAT64, DType

# A CPU flushes in the types that it computes in, and so does a TPU.
_ALL_WIDE = frozenset([BFLOAT16, FLOAT32, FLOAT64])

XLA_FLUSHES: dict[str, frozenset[DType]] = {"cpu": _ALL_WIDE, "gpu": frozenset(), "tpu": _ALL_WIDE}
# The float32 GPU kernels are generated with --enable_ftz.
TF_KERNEL_FLUSHES = XLA_FLUSHES | {"gpu": frozenset([FLOAT32])}
