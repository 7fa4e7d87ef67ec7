"""The further keys of a table whose rows are matched entities, boxes or pixels."""

from ..core.keys import Key

OUTCOME = Key("outcome")
"""Whether an entity or box is correct, or else its kind of error."""
SIZE = Key("size")
"""The size of a row's true box: small, medium or large, or None where it has none."""
IMAGE = Key("image")
"""The name or position of the image that pixels are in."""
