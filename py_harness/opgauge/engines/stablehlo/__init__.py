"""A backend that takes StableHLO. JAX writes the modules, gradients included, and runs nothing."""

from abc import abstractmethod
from collections.abc import Sequence

from opgauge.cases.call import Call
from opgauge.engines.base import Compiled, CompiledModule, Engine, Unsupported, by_call, flat_operands
from opgauge.engines.jax_engine.lowering import configure, is_jax_refusal, lowered
from opgauge.engines.jax_engine.spelling import SPELLINGS

# For a platform that JAX does not know, it writes plain StableHLO in place of a device's custom calls.
_PLATFORM = "other"
# Newer versions of JAX would turn a large constant into a parameter.
_SETTINGS = {"jax_enable_x64": True, "jax_embedded_constants_max_bytes": 2**30}


def module_of(calls: Sequence[Call]) -> str:
    """Its `main` takes all the calls' parameters, and gives all their outputs."""
    earlier = configure(_SETTINGS)
    try:
        return str(lowered(calls, SPELLINGS.function, _PLATFORM).as_text())
    except Exception as error:
        if is_jax_refusal(error):
            raise Unsupported(f"JAX writes no StableHLO for it: {error}") from error
        raise
    finally:
        configure(earlier)


class StableHloEngine(Engine):
    """A subclass writes `versions` and `compile_module`, and raises Unsupported for an op that it lacks."""

    features = frozenset(["gradients", "vmap"])
    batches = True

    @abstractmethod
    def compile_module(self, text: str) -> CompiledModule:
        """The module's `main`, as a function from a list of NumPy arrays to a list of them."""

    def compile(self, calls: Sequence[Call]) -> Compiled:
        main = self.compile_module(module_of(calls))
        return lambda arguments: by_call(calls, main(flat_operands(arguments)))

    def stablehlo(self, call: Call) -> str:
        return module_of([call])
