"""What changed between two results files."""

from opgauge.reports.diff.comparison import Comparison, Verdict, compare
from opgauge.reports.diff.text import as_markdown, as_plain_text

__all__ = ["Comparison", "Verdict", "as_markdown", "as_plain_text", "compare"]
