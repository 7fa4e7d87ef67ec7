"""How each figure is worked out from the user's own counts."""
