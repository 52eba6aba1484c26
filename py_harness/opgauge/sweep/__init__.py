"""Judges every input of an op, or a large sample of them, in constant memory."""
