"""`slices` and its result, `Slices`."""
