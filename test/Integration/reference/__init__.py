"""Pane's semantics in NumPy, and a builder of programs that knows their right results."""
