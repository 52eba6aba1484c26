"""`opgauge fuzz`: draws programs from the table's records, judges them, and shrinks those that fail."""
