"""The public functions, and the immutable results that they return. The computing is in `analysis`."""
