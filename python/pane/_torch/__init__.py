"""The parts of `pane.torch`."""
