"""What `judge` refuses. docs/judging-models.md states these."""

MOST_OPS = 200_000
DEEPEST_CALLS = 64
MOST_TRIPS = 10_000
# In one run of the oracle, counting every trip of every loop.
MOST_OPS_RUN = 1_000_000
# Elements of one array, and of all that are needed at once. The oracle holds a float in 8 bytes.
LARGEST_ARRAY = 2**28
MOST_ELEMENTS = 2**30
MOST_WINDOW_TERMS = 2**31
# Seconds for the engine to compile and run the module, or one piece of it.
DEFAULT_TIMEOUT = 300.0
