"""Finds the ops of XLA, TensorFlow and JAX that give wrong answers on a device."""

__version__ = "0.2.0"
