"""`compare` and its result, `Comparison`."""
