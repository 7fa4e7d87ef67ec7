"""Every format, packing and way of handing a file over gives the same counts."""

import gzip
import io
import json
import os
import subprocess
import sys
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from reading import cells, count, notes, write

from fourfold.core import limits
from fourfold.core.errors import InputError
from fourfold.read.files import progress
from fourfold.read.opening import is_saved, open_table, read_bytes

FRAME = pd.DataFrame({"truth": ["貓", "dog", "dog"] * 20, "pred": ["貓", "貓", None] * 20, "n": range(60)})
EXPECTED = {("貓", "貓"): 20, ("dog", "貓"): 20, ("dog", None): 20}


def arrow_stream(path):
    table = pa.table(FRAME)
    with pa.ipc.new_stream(str(path), table.schema) as writer:
        writer.write(table)


WRITERS = {
    "a.csv": FRAME.to_csv,
    "a [1]*.CSV": FRAME.to_csv,
    "a.tsv.gz": lambda path: FRAME.to_csv(path, sep="\t"),
    "a.csv.zst": lambda path: path.write_bytes(pa.compress(FRAME.to_csv().encode(), "zstd", asbytes=True)),
    "a.csv.bz2": FRAME.to_csv,
    "a.csv.xz": FRAME.to_csv,
    "a.csv.zip": FRAME.to_csv,
    "a.parquet": FRAME.iloc[::-1].sample(frac=1, random_state=0).to_parquet,
    "a.feather": FRAME.to_feather,
    "a.arrows": arrow_stream,
    "a.xlsx": FRAME.to_excel,
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, force_ascii=False),
    "a.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2, force_ascii=False),
    **{
        f"{orient}.json": lambda path, orient=orient: FRAME.to_json(path, orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
}


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("name", WRITERS)
def test_formats_agree(tmp_path, monkeypatch, name):
    path = tmp_path / name
    WRITERS[name](path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert not is_saved(path) and not is_saved("-")
    with path.open("rb") as file:
        for data in (path, str(path), "-", file):
            assert cells(count(data)) == EXPECTED
    assert open_table(path).paths == [path]


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.lower().endswith(".csv")])
def test_a_cut_off_file_is_refused(tmp_path, name):
    WRITERS[name](tmp_path / name)
    data = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match=name):
        count(write(tmp_path, name, data[: len(data) * 2 // 3 - 7]))


def test_reading_imports_no_frame_library(tmp_path):
    for name, writer in WRITERS.items():
        writer(tmp_path / name)
    large = pd.concat([FRAME] * 1000).assign(n=range(60_000), w="0,5")
    large.to_csv(tmp_path / "large.csv")
    large.to_json(tmp_path / "large.jsonl", orient="records", lines=True)
    script = """
import pathlib, sys
from fourfold.read.labels.classes import Options
from fourfold.core.keys import PRED, TRUTH
from fourfold.read.counting import count_rows
from fourfold.read.opening import GUESS, bind

def count(data, id=None, **roles):
    count_rows(bind({"truth": GUESS, "pred": GUESS, **roles}, data, id=id), [TRUTH, PRED], Options())

count("a.csv")
print("pyarrow" in sys.modules)
for path in pathlib.Path().iterdir():
    count(path, id="n", weight="w" if path.stem == "large" else None)
print([name for name in ("pandas", "polars", "narwhals") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["False", "[]"], "")


def test_open_text_files_and_pipes(tmp_path):
    assert cells(count(io.StringIO(FRAME.to_csv()), encoding="cp950")) == EXPECTED
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_bytes, args=[FRAME.to_csv().encode()], daemon=True).start()
        assert not is_saved(pipe)
        assert cells(count(pipe)) == EXPECTED


def test_several_files_add_up_by_name(tmp_path):
    FRAME[:25].to_parquet(tmp_path / "a.parquet")
    FRAME[25:][["pred", "truth"]].rename(columns=str.upper).to_csv(tmp_path / "b.csv")
    paths = [tmp_path / "a.parquet", tmp_path / "b.csv", write(tmp_path, "c.csv", "truth,pred\n")]
    assert cells(count(paths)) == EXPECTED
    with pytest.raises(InputError, match=r"b\.csv has no column 'n'"):
        count(paths, count="n")


def test_a_folder_of_partitions(tmp_path):
    FRAME.to_parquet(tmp_path / "out", partition_cols=["truth"])
    write(tmp_path / "out", "_SUCCESS", "")
    write(tmp_path / "out", ".part.crc", "x")
    assert cells(count(tmp_path / "out")) == EXPECTED
    (tmp_path / "out" / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        count(tmp_path / "out")


@pytest.mark.parametrize("order", "CF")
def test_numpy_files(tmp_path, order):
    np.save(tmp_path / "a.npy", np.array([[0, 1, 5], [1, 1, 2]], ">i4", order=order))
    assert cells(count(tmp_path / "a.npy", 0, "1", count=2)) == {(0, 1): 5, (1, 1): 2}
    np.savez(tmp_path / "a.npz", y_true=["a", "b"], y_pred=["a", "a"])
    assert cells(count(tmp_path / "a.npz")) == {("a", "a"): 1, ("b", "a"): 1}
    np.save(tmp_path / "b.npy", np.array([{}], object))
    with pytest.raises(InputError, match="pickled"):
        count(tmp_path / "b.npy")


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("array", [False, True])
def test_json_types_can_change_late(tmp_path, array):
    records = [{"truth": 1}] * 250 + [{"truth": 1, "pred": 1.0}] * 30
    records += [{"truth": "1", "pred": "other"}, {"pred": 2**63, "truth": 2**63 + 1, "format": 1}]
    text = json.dumps(records) if array else "\n".join(map(json.dumps, records))
    expected = {(1, None): 250, (1, 1): 30, (1, "other"): 1, (2**63 + 1, 2**63): 1}
    assert cells(count(write(tmp_path, "a.json", text), "truth", "pred")) == expected
    assert cells(count(tmp_path / "a.json")) == expected


@pytest.mark.usefixtures("any_block_size")
def test_json_faults_are_placed(tmp_path):
    lines = ['{"truth": "a", "pred": {"label": "a"}}'] * 300
    assert cells(count(write(tmp_path, "a.jsonl", "\n".join(lines)))) == {("a", "a"): 300}
    lines[250] = '{"truth": "a", "pr'
    for text in ("\n".join(lines), "[" + ",\n".join(lines) + "]"):
        with pytest.raises(InputError, match="line 251, is not valid JSON"):
            count(write(tmp_path, "a.json", text))


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        ('{"format": 1, "n": 3}', True),
        ('\ufeff{\n "n": 3,\n "format": 2\n}\n', True),
        ('{"format": 1, "cells": [' + "[0, 0, 1], " * 20_000 + "[1, 1, 1]]}", True),
        ('{"format": 1, "truth": 1}\n{"format": 1, "truth": 0}\n', False),
        ('{"format": "mcq", "truth": 1, "pred": 1}', False),
        ('[{"format": 1}]', False),
        ("format,truth\n1,1\n", False),
    ],
    ids=range(7),
)
def test_saved_results_are_told_from_records(tmp_path, monkeypatch, text, saved):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
    assert is_saved(write(tmp_path, "a.json", text)) is is_saved("-") is saved
    assert read_bytes("-") == text.encode()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_sheets(tmp_path):
    rows = [[], [None, "Results"], [None, "truth", "pred"], [None, 1, "1"], [], [None, "007", 7.0]]
    path = workbook(
        tmp_path / "a.xlsx", Notes=[["Read me"]], Empty=[], A=rows, B=[["truth", "pred"], [True, 0]]
    )
    assert cells(count(path)) == {(1, 1): 1, ("007", 7): 1}
    assert notes(count(path)) == {"sheet_taken": {"sheet": "A"}}
    assert cells(count(path, sheet="b")) == cells(count(path, sheet=4)) == {(1, 0): 1}
    with pytest.raises(InputError, match=r"no sheet 'C'.*'Notes', 'Empty'"):
        count(path, sheet="C")
    with pytest.raises(InputError, match="row 6 of"):
        count(workbook(path, A=[*rows[:-1], [None, "x", "x"]]), "truth", "pred", weight="pred")


def test_merged_cells_fill_their_rows(tmp_path):
    FRAME.fillna("dog").groupby(["truth", "pred"]).count().to_excel(tmp_path / "a.xlsx")
    assert count(tmp_path / "a.xlsx", count="n").rows == 60


def test_formulas_with_no_saved_value_are_refused(tmp_path):
    rows = [["truth", "pred"], [1, 1], [0, 1]]
    assert count(workbook(tmp_path / "a.xlsx", A=[*rows, ["Total", "=SUM(B2:B3)"]])).left_out == {"totals": 1}
    with pytest.raises(InputError, match="cell B4 holds a formula"):
        count(workbook(tmp_path / "a.xlsx", A=[*rows, [1, "=A4"], [1, "=A5"]]))


def test_workbook_limits(tmp_path, monkeypatch):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", A=[["truth", "pred"], [1, 1]]))
    book["A"]["XFD1048576"] = "far"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        count(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2 << 20))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MiB"):
        count(tmp_path / "a.xlsx")


def test_what_is_no_table_is_named(tmp_path):
    for content, message in [
        (b"\x80\x04\x95", "pickle"),
        (b"%PDF-1.7", "PDF"),
        (b"[]", "empty"),
        (gzip.compress(b"RDX3\nX\n"), "R's own format"),
        (b"[[50  5]\n [20 25]]", "counted matrix.*rows="),
    ]:
        with pytest.raises(InputError, match=message):
            count(write(tmp_path, "a.bin", content))
    with pytest.raises(InputError, match="never taken as a pattern"):
        count(str(tmp_path / "*.bin"))


def test_progress_covers_all_the_files(tmp_path):
    paths = [write(tmp_path, name, FRAME.to_csv()) for name in ("a.csv", "b.csv")]
    size, told = paths[0].stat().st_size, []
    token = progress.listener.set(lambda *step: told.append(step))
    count(paths)
    progress.listener.reset(token)
    assert told == [(size, 2 * size), (2 * size, 2 * size)]


@pytest.mark.parametrize("extra", [{}, {"meta": {"run": 1}}])
def test_a_key_that_starts_late_in_large_json_lines_is_found(tmp_path, extra):
    early, late = {"truth": "a", "text": "x" * 200, **extra}, {"truth": "a", "pred": "a"}
    path = write(tmp_path, "a.jsonl", f"{json.dumps(early)}\n" * 30_000 + f"{json.dumps(late)}\n" * 3)
    assert cells(count(path))["a", "a"] == 3
