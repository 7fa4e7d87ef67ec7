"""`curves` and its result, `Curves`, with the `Threshold` that is chosen on them."""
