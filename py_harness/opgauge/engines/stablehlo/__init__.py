"""A backend that takes StableHLO. JAX writes the modules, gradients included, and runs nothing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

from opgauge.cases.call import Call
from opgauge.engines.base import Compiled, CompiledModule, Engine, Unsupported, by_call, flat_operands
from opgauge.engines.jax_engine.lowering import configure, is_jax_refusal, lowered
from opgauge.engines.jax_engine.spelling import SPELLINGS
from opgauge.engines.spelling import Function
from opgauge.engines.stablehlo import direct

# For a platform that JAX does not know, it writes plain StableHLO in place of a device's custom calls.
_PLATFORM = "other"
# Newer versions of JAX would turn a large constant into a parameter.
_SETTINGS = {"jax_enable_x64": True, "jax_embedded_constants_max_bytes": 2**30}


def _spelling_for(call: Call) -> Callable[[str], Function]:
    if any(node.op.is_transform for node in call.all_nodes()):
        return SPELLINGS.function
    return lambda name: direct.TABLE.get(name) or SPELLINGS.function(name)


def module_of(calls: Sequence[Call]) -> str:
    """Its `main` takes all the calls' parameters, and gives all their outputs."""
    earlier = configure(_SETTINGS)
    try:
        return str(lowered(calls, _spelling_for, _PLATFORM).as_text())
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
    is_backend = True

    @abstractmethod
    def compile_module(self, text: str) -> CompiledModule:
        """The module's `main`, as a function from a list of NumPy arrays to a list of them."""

    def compile(self, calls: Sequence[Call]) -> Compiled:
        if any(node.op.devices > 1 for call in calls for node in call.all_nodes()):
            raise Unsupported("a module for this engine runs on one device")
        main = self.compile_module(module_of(calls))
        return lambda arguments: by_call(calls, main(flat_operands(arguments)))

    def stablehlo(self, call: Call) -> str:
        return module_of([call])
