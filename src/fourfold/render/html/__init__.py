"""Pages. Python works out and formats every figure; their scripts only choose which to show."""
