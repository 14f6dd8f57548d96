"""The parts of `pane.jax`."""
