"""Is a model's difference mere rounding, and if not, which op is wrong? See docs/judging-models.md."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opgauge.models.api import assert_within_rounding, judge
    from opgauge.models.verdict import Verdict

__all__ = ["Verdict", "assert_within_rounding", "judge"]


def __getattr__(name: str) -> Any:
    """A worker imports this package for its tasks, and must not wait for MLIR and SciPy."""
    if name not in __all__:
        raise AttributeError(name)
    from opgauge.models import api

    return getattr(api, name)
