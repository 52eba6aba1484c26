"""Reproducers: the smallest call that shows a finding, as files for a bug report."""
