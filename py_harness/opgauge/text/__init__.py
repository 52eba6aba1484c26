"""Values as text, and text as values."""

from opgauge.text.reading import from_text
from opgauge.text.writing import to_text

__all__ = ["from_text", "to_text"]
