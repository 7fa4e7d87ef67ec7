"""Cells cut from a block at once are those that the csv module reads."""

import random

import numpy as np
import pytest

from fourfold.read.files import bits
from fourfold.read.files.blocks import Block
from fourfold.read.files.cells import has_few_values
from fourfold.read.files.delimited_cells import delimited_cells
from fourfold.read.files.dialect import Dialect
from fourfold.read.memory.columns import Coded, encode


def cut(text, width, few, dialect=Dialect(",")):  # noqa: B008
    cells = delimited_cells(Block(1, text.encode()), dialect, width)
    if cells is None:
        return None
    columns = cells.columns(range(width), range(width) if few else ())
    return list(map(list, zip(*(encode(columns[at]).decode() for at in range(width)), strict=True)))


@pytest.mark.parametrize("share", [0, 0.005, 0.05, 0.5, 1])
def test_bits_agree_with_booleans(share):
    flags = np.random.default_rng(0).random(64 * 40) < share
    packed, places = bits.pack(flags), np.flatnonzero(flags)
    assert bits.positions(packed).tolist() == places.tolist()
    assert (bits.count(packed), bits.end(packed)) == (len(places), places.max(initial=-1) + 1)
    assert (bits.parity(packed) == bits.pack(flags.cumsum() % 2 == 1)).all()
    assert (bits.after(packed, start=True) == bits.pack(np.append(True, flags[:-1]))).all()
    assert (bits.of_positions(places, packed) == packed).all()


@pytest.mark.parametrize("few", [False, True])
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a,"b,c"\r\n\r\n"a",""""\r\n', [["a", "b,c"], ["a", '"']]),
        ('\n"two\nlines",\n', [["two\nlines", ""]]),
        ('5" disk,"x,y"\n"Hi" he said,a""b\n', [['5" disk', "x,y"], ["Hi he said", 'a""b']]),
        ("a\0,a\n" + "x" * 300 + ",a\0\n", [["a\0", "a"], ["x" * 300, "a\0"]]),
        ("a,b\nc\nd,e,f\n", None),
        ("a,b\nc,d", None),
        ('a,b\nc,"d\n', None),
        ('a, "b,c"\n', None),
    ],
)
def test_a_block_is_cut_or_left_to_the_csv_module(text, rows, few):
    assert cut(text, 2, few) == rows


def test_random_text_is_cut_as_the_csv_module_reads_it():
    draw, taken = random.Random(0), 0

    def cell(separator):
        letters = ["a", "b" * 70, "é", " ", '"', separator, "\n", "\r"]
        text = "".join(draw.choices(letters, [9, 1, 1, 1, 1, 0.5, 0.3, 0.2], k=draw.randint(0, 4)))
        return draw.choice([text, '"' + text.replace('"', '""') + '"'])

    for _ in range(1500):
        dialect, width = Dialect(draw.choice(",,\t "), draw.random() < 0.9), draw.randint(2, 3)
        text = "".join(
            dialect.separator.join(cell(dialect.separator) for _ in range(width))
            + draw.choice(["\n", "\r\n", "\r", "\n\n"])
            for _ in range(draw.randint(1, 4))
        )
        if rows := cut(text, width, draw.random() < 0.5, dialect):
            taken += 1
            expected = [[x.lstrip(" ") for x in cells] for _, cells in dialect.rows(text) if cells]
            assert [[x.lstrip(" ") for x in cells] for cells in rows] == expected, text
    assert taken > 700


def test_only_columns_of_few_values_are_coded():
    cells = delimited_cells(
        Block(1, "".join(f"{x % 3},{x}\n" for x in range(2000)).encode()), Dialect(","), 2
    )
    assert [isinstance(cells.columns([0, 1], [0, 1])[at], Coded) for at in (0, 1)] == [True, False]
    assert has_few_values([x % 10 for x in range(200)])
    assert not has_few_values([x // 8 for x in range(200)])
