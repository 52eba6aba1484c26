"""What an engine is asked to run."""

from opgauge.program import Program

# The program of one trial. Most are one op on some operands.
type Call = Program
