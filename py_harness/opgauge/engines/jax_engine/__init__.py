"""JAX, jitted, on any of its platforms or a PJRT plugin."""

from opgauge.engines.jax_engine.engine import JaxEngine
from opgauge.engines.jax_engine.lowering import traceable

__all__ = ["JaxEngine", "traceable"]
