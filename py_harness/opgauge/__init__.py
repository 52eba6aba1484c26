"""Finds the ops of XLA, TensorFlow and JAX that give wrong answers on a device."""
