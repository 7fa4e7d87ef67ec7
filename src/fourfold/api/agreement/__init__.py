"""`agreement` and its result, `Agreement`."""
