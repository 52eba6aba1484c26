"""TensorFlow: its eager kernels, its graphs, and XLA."""
