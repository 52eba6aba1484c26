"""The op table: one record per op, in files by family."""
