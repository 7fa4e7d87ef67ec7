"""What users hold and call. Each is thin and immutable, and calls down for its work."""
