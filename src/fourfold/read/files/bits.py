"""One bit for each byte of a text, 64 to a word, so that NumPy looks at 64 bytes in one step.

simdjson finds what is outside quotes in the same way.
"""

from __future__ import annotations

import numpy as np

from ...core.mass import Array

WORD = 64


def pack(flags: Array) -> Array:
    """Booleans as bits. Their number is a multiple of `WORD`."""
    return np.packbits(flags, bitorder="little").view("<u8")


def of_positions(places: Array, like: Array) -> Array:
    """As many bits as `like` has, with these set."""
    flags = np.zeros(WORD * len(like), bool)
    flags[places] = True
    return pack(flags)


def count(bits: Array) -> int:
    return int(np.bitwise_count(bits).sum())


def end(bits: Array) -> int:
    """The position after the last that is set, or 0."""
    last = len(bits) - 1 - int((bits[::-1] != 0).argmax())
    return WORD * last + int(bits[last]).bit_length() if bits[last] else 0


def after(bits: Array, start: bool = False) -> Array:
    """The positions that follow a set one. With `start`, the first position is among them."""
    moved = bits << 1
    moved[1:] |= bits[:-1] >> WORD - 1
    moved[:1] |= start
    return moved


def parity(bits: Array) -> Array:
    """The positions with an odd number of set bits up to and including them."""
    odd = bits.copy()
    for distance in (1, 2, 4, 8, 16, 32):
        odd ^= odd << distance
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> WORD - 1)
    return odd


def positions(bits: Array) -> Array:
    """The positions that are set, in order."""
    # Where more than a tenth is set, `nonzero` runs without branches, which pays from a far lower share.
    found, size = count(bits), WORD * len(bits)
    filler = max(0, size // 9 - found) // WORD + 1 if 50 * found > size else 0
    filled = np.concatenate([bits, ~np.zeros(filler, bits.dtype)])
    return np.unpackbits(filled.view(np.uint8), bitorder="little").view(bool).nonzero()[0][:found]
