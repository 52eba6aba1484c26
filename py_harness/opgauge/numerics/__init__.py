"""Floating-point formats, and the functions of a formula in float64 and in multiple precision."""
