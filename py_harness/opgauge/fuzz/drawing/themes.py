"""Groups of ops that compilers merge, cancel or fuse. A program keeps mostly to one, so that its ops meet."""

from typing import NamedTuple

from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.inputs import LARGE, MEDIUM, SMALL, Scale
from opgauge.table.record import Op
from opgauge.table.registry import OPS


class Theme(NamedTuple):
    # With spaces between. An op that is named twice is drawn twice as often.
    names: str
    # Whether kernels for these ops change with size, or hand large arrays to a library.
    is_sized: bool = False
    # As a draft's, for the steps inside a transform.
    rejoins: bool = False

    def weights(self, aim: Aim) -> dict[Op, float]:
        names = self.names.split()
        return {OPS[name]: names.count(name) for name in names if OPS[name] in aim.ops}

    @property
    def scales(self) -> dict[Scale, float]:
        return {SMALL: 2, MEDIUM: 3, LARGE: 4} if self.is_sized else {SMALL: 18, MEDIUM: 1, LARGE: 1}


# By weight.
THEMES = {
    Theme(""): 4,
    # Algebra.
    Theme("add add subtract subtract negative multiply"): 3,
    Theme("multiply divide reciprocal add square"): 1,
    Theme("multiply add floor_divide truncate_divide remainder fmod"): 1,
    Theme("exp log log power sqrt rsqrt square multiply divide abs"): 1,
    Theme("maximum minimum clip abs negative relu add"): 1,
    Theme("left_shift right_shift bitwise_and bitwise_or bitwise_xor invert astype"): 1,
    Theme("less equal not_equal greater_equal where where logical_not logical_and iota add astype"): 1,
    Theme("astype astype add multiply less"): 1,
    # Moving elements, and updates in place.
    Theme("pad slice slice concatenate flip reshape"): 2,
    Theme("dynamic_slice dynamic_slice dynamic_update_slice slice pad roll"): 2,
    Theme("dynamic_update_slice dynamic_update_slice scatter reshape reshape transpose add"): 2,
    Theme("reshape transpose broadcast_to squeeze slice tile stack add"): 1,
    Theme("take gather take_along_axis scatter scatter_add scatter_max pad reshape broadcast_to"): 1,
    Theme("while_loop scan cond dynamic_update_slice dynamic_slice add"): 0.5,
    # Reductions and products, with what is fused into them.
    Theme("sum max min prod argmax broadcast_to reshape transpose concatenate pad"): 1,
    Theme("sum sum max min mean multiply add subtract square abs astype broadcast_to", is_sized=True): 3,
    Theme("matmul dot_general einsum transpose reshape sum multiply add", is_sized=True): 2,
    Theme("matmul dot_general transpose concatenate slice flip broadcast_to"): 1,
    Theme("pad conv max_pool reduce_window cumsum flip transpose add"): 1,
}
CHAIN_RULE = Theme("multiply multiply multiply square square exp add", rejoins=True)
