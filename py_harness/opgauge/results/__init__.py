"""The results file: its records, reading and writing it, and merging shards."""
