"""The right answers. Nothing here imports a framework under test."""
