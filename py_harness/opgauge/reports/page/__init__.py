"""One self-contained HTML page for one or several results files."""

from opgauge.reports.page.render import render_page

__all__ = ["render_page"]
