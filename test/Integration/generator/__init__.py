"""Makes random programs whose results are fixed to the bit, and shrinks those that fail."""
