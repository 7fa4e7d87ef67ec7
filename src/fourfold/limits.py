"""The sizes past which input is refused. docs/rules.md states them."""

LABELS = 1_000_000
DENSE_CELLS = 25_000_000
LINE_BYTES = 4 << 20
UNPACKED_BYTES = 256 << 20
FORMULA_CHARACTERS = 300
GROUPS = 10_000
TOTAL_COUNT = 2**53
