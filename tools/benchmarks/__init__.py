"""How much opgauge catches, and how fast. docs/performance.md has the figures."""
