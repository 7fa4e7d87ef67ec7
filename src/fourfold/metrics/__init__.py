"""The catalogue of metrics, and how each is computed from cells."""
