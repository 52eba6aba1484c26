"""Programs as data: what an engine runs, the oracle answers and the shrinker cuts down."""

from opgauge.program.builder import Builder, single
from opgauge.program.model import Constant, Feature, Node, Operator, Parameter, Program, Shape, Type

__all__ = [
    "Builder",
    "Constant",
    "Feature",
    "Node",
    "Operator",
    "Parameter",
    "Program",
    "Shape",
    "Type",
    "single",
]
