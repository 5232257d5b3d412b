"""What only retraining the bundled networks needs. It takes JAX, from the `train` extra."""
