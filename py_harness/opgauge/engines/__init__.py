"""The software under test. Only the module of an engine imports its framework."""
