"""sep=, header= and decimal= settle what a file leaves in doubt, and mean what they mean in pandas."""

import json
from collections import Counter

import pandas as pd
import pytest
from reading import cells, count, write

from fourfold.core.errors import InputError
from fourfold.read.files import blocks
from fourfold.read.opening import open_table


@pytest.mark.parametrize(
    ("sep", "text"),
    [
        (":", "a:b\nx,1:y,2\n"),
        ("§", "a§b\nx,1§y,2\n"),
        ("tab", "a\tb\nx,1\ty,2\n"),
        ("\\t", "a\tb\nx,1\ty,2\n"),
        (" ", "a b\nx,1 y,2\n"),
        (r"\s+", "  a     b\n x,1 \t y,2 \n"),
        ("whitespace", "a   b\n\nx,1 y,2"),
    ],
)
def test_sep(tmp_path, any_block_size, sep, text):
    assert cells(count(write(tmp_path, "a.txt", text), "a", "b", sep=sep)) == {("x,1", "y,2"): 1}


@pytest.mark.parametrize("header", [0, 1, 2, "2"])
def test_a_numbered_header_is_the_row_that_pandas_takes(tmp_path, any_block_size, header):
    path = write(tmp_path, "a.csv", "truth,pred\n\ncat,dog\ndog,cat\ncat,dog\ndog,dog\n")
    frame = pd.read_csv(path, header=int(header))
    assert list(open_table(path, header=header).columns) == list(frame.columns)
    assert cells(count(path, *frame.columns, header=header)) == Counter(map(tuple, frame.to_numpy()))


def test_a_numbered_header_in_a_sheet(tmp_path):
    pd.DataFrame({"a": ["a", "b"], "b": ["b", "b"]}).to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    frame = pd.read_excel(tmp_path / "a.xlsx", header=2, engine="openpyxl")
    assert cells(count(tmp_path / "a.xlsx", *frame.columns, header=2)) == {("a", "b"): 1, ("b", "b"): 1}


@pytest.mark.parametrize("header", [False, "none", "None"])
def test_no_header(tmp_path, header):
    path = write(tmp_path, "a.csv", "label,output\nother,other\n")
    assert cells(count(path, 0, 1, header=header)) == {("label", "output"): 1, ("other", "other"): 1}


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("small", [0, 1000], ids=["by Arrow", "by csv"])
def test_decimal(tmp_path, monkeypatch, mark, small):
    monkeypatch.setattr(blocks, "SMALL", small)
    rows = [("1.200", "a", f"1{mark}200"), ("b", "a", "950"), ("b", "b", "700")]
    text = "truth;pred;w\n" + "".join(";".join(row) + "\n" for row in rows)
    records = json.dumps([dict(zip(("truth", "pred", "w"), row, strict=True)) for row in rows])
    for path in (write(tmp_path, "a.csv", text), write(tmp_path, "a.json", records)):
        with pytest.raises(InputError, match=f"has '1{mark}200', which could be thousands.*decimal="):
            count(path, weight="w")
        for decimal in ".,":
            first = 1.2 if decimal == mark else 1200
            expected = {("1.200", "a"): first, ("b", "a"): 950, ("b", "b"): 700}
            assert cells(count(path, weight="w", decimal=decimal)) == expected


def test_decimal_in_an_object_of_columns(tmp_path):
    path = write(tmp_path, "a.json", json.dumps({"truth": [0, 1], "pred": [0, 0], "w": ["1.200", "950"]}))
    assert cells(count(path, weight="w", decimal=",")) == {(0, 0): 1200, (1, 0): 950}


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_numbers_in_a_sheet_are_never_in_doubt(tmp_path, decimal):
    pd.DataFrame({"truth": ["a", "b"], "pred": "a", "w": [1.125, 950]}).to_excel(tmp_path / "a.xlsx")
    assert cells(count(tmp_path / "a.xlsx", weight="w", decimal=decimal)) == {
        ("a", "a"): 1.125,
        ("b", "a"): 950,
    }


@pytest.mark.parametrize(
    "option",
    [
        {"sep": "::"},
        {"sep": '"'},
        {"sep": 1},
        {"header": -1},
        {"header": [0, 1]},
        {"header": 9},
        {"decimal": ";"},
    ],
)
def test_bad_options_are_named(tmp_path, option):
    with pytest.raises(InputError, match=f"{next(iter(option))}="):
        count(write(tmp_path, "a.csv", "truth,pred\na,b\n"), **option)
