"""The kinds of device."""

BACKENDS = ("cpu", "gpu", "tpu")
