"""Small TensorFlow graphs with inputs and right outputs, for testing converters and on-device runtimes."""

from opgauge.graphs.generator import GraphCaseGenerator, Tensor

__all__ = ["GraphCaseGenerator", "Tensor"]
