"""Matrices that are already counted, in every container and dress."""

import csv
import re

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fourfold as ff
from fourfold.core.errors import InputError
from fourfold.read.counted.matrix import count_table
from fourfold.read.options import Options

WORKED = [[1684, 8], [29, 134]]
TRUTH = pd.Series(np.repeat(["cat", "cat", "dog", "dog"], np.ravel(WORKED)), name="truth")
PRED = pd.Series(np.repeat(["cat", "dog", "cat", "dog"], np.ravel(WORKED)), name="pred")


def read(table, rows="truth", **options):
    counts = count_table(table, rows, Options(**options))
    return counts.labels, counts.dense().tolist()


@pytest.mark.parametrize(
    "table",
    [
        WORKED,
        np.array(WORKED, np.int16),
        np.array(WORKED, float),
        sparse.csr_array(WORKED),
        pd.DataFrame(WORKED),
        pd.DataFrame(WORKED, index=[0, 1], columns=["0", "1"]),
        pl.DataFrame({"truth": [0, 1], "1": [8, 134], "0": [1684, 29]}),
        "1684,8;29,134",
        " 1684 8 ; 29 134; ",
        "[[1684, 8], [29, 134]]",
        "[[1684    8]\n [  29  134]]",
        "1684\t8\n29\t134\n",
        {(0, 0): 1684, (1, 1): 134, (0, 1): 8, (1, 0): 29},
    ],
)
def test_numbered_tables(table):
    assert read(table) == ((0, 1), WORKED)


@pytest.mark.parametrize(
    "table",
    [
        pd.crosstab(TRUTH, PRED),
        pd.crosstab(TRUTH, PRED)[["dog", "cat"]],
        pd.crosstab(TRUTH, PRED, margins=True),
        pd.crosstab(TRUTH, PRED, margins=True, margins_name="Everything"),
        pd.crosstab(TRUTH, PRED).reset_index(),
        pd.DataFrame({"truth": TRUTH, "pred": PRED}).value_counts(),
        pd.DataFrame(WORKED, ["Actual cat", "Actual dog"], ["Predicted: cat", "Predicted: dog"]),
        pd.DataFrame(WORKED, ["cat", "dog"], ["Cat", "DOG"]),
        pd.DataFrame(WORKED, columns=["cat", "dog"]),
        {"cat": {"dog": 8, "cat": 1684}, "dog": {"cat": 29, "dog": 134}},
    ],
)
def test_labelled_tables(table):
    assert read(table) == (("cat", "dog"), WORKED)


SAVED = [
    ",A,B\nA,1684,8\nB,29,134\n",
    "truth,B,A\nA,8,1684\nB,134,29\n",
    "A,B\n1684,8\n29,134\n",
    '"A","B"\n"A",1684,8\n"B",29,134\n',
    ",A,B,Total\nA,1684,8,1692\nB,29,134,163\nTotal,1713,142,1855\n",
    ",A,B,合計\nA,1684,8,1692\nB,29,134,163\n合計,1713,142,\n",
    ",A,B,Total\nA,1684,8,1692\nB,29,134,163\n",
    "x,A,B,All\nA,1684,8,1692\nB,29,134,163\nAll,1713,142,1855\n",
    "Table 2: results,,\n,,\nActual \\ Predicted,A,B\nA,1684,8\nB,29,134\n,,\nSource: our study,,\n",
    ",,Predicted,\n,,A,B\nActual,A,1684,8\n,B,29,134\n",
    "pred,A,B\ntruth,,\nA,1684,8\nB,29,134\n",
    ",Predicted A,Predicted B\nActual A,1684,8\nActual B,29,134\n",
    ",預測為A,預測為B\n實際為A,1684,8\n實際為B,29,134\n",
    ',A,B,Recall\nA,"1,684",8,99.5%\nB,29,134,82.2%\nPrecision,0.98,0.94,\n',
    ",A,B\nA,1684,8\nB,29,134\n,,\nAccuracy,0.98,\n",
    ",A,B\nA,1684 (99.5%),8 (0.5%)\nB,29 (17.8%),134 (82.2%)\n",
    "B,A,truth\n8,1684,A\n134,29,B\n",
    ",A,B,remark\nA,1684,8,good\nB,29,134,fair\n",
    "|x|A|B|\n|--|--|--|\n|A|1684|8|\n|B|29|134|\n",
    ";A;B;\r\nA;1684;8;\r\nB;29;134;\r\n",
]


@pytest.mark.parametrize("labels", [("cat", "dog"), (0, 1), (False, True), ("fake", "real"), ("N", "Y")])
@pytest.mark.parametrize("text", SAVED)
def test_saved_tables(tmp_path, text, labels):

    text = re.sub(r"(?<![A-Za-z])[AB](?![a-z])", lambda x: str(labels["AB".index(x[0])]), text)
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert read(tmp_path / "m.csv") == (labels, WORKED)
    if not text.startswith(('"', ";", "|")):
        book = openpyxl.Workbook()
        book.active.append([])
        for row in csv.reader(text.splitlines()):
            book.active.append([None, *(int(x) if x.isdigit() else x or None for x in row)])
        book.save(tmp_path / "m.xlsx")
        assert read(str(tmp_path / "m.xlsx")) == (labels, WORKED)


def test_bare_files(tmp_path):
    np.savetxt(tmp_path / "m.csv", WORKED, delimiter=",")
    np.savetxt(tmp_path / "m.txt", WORKED, fmt="%d")
    np.save(tmp_path / "m.npy", WORKED)
    (tmp_path / "m.json").write_text(str(WORKED))
    assert [read(path) for path in tmp_path.iterdir()] == [((0, 1), WORKED)] * 4


def test_orientation_and_order():
    assert read(np.transpose(WORKED), "pred", labels=["z", "a"]) == (("z", "a"), WORKED)
    assert read(pd.crosstab(PRED, TRUTH), "pred", labels=["dog", "cat"])[1] == [[134, 29], [8, 1684]]
    grades = ["low", "mid", "high"]
    assert read(pd.DataFrame(np.diag([3, 0, 2]), grades, grades))[0] == tuple(grades)


def test_a_table_need_not_be_square():
    table = pd.crosstab(pd.Series([*"aac"]), pd.Series([*"abb"]), margins=True)
    assert read(table) == (("a", "b", "c"), [[1, 1, 0], [0, 0, 0], [0, 1, 0]])


def test_a_class_called_total_stays():
    names = ["none", "partial", "total"]
    cells = [[9, 1, 0], [2, 8, 1], [0, 3, 7]]
    assert read(pd.DataFrame(cells, names, names)) == (tuple(names), cells)


def test_empty_cells_are_zeros_where_totals_agree():
    text = "Row Labels,a,b,Grand Total\na,5,,5\nb,1,3,4\nGrand Total,6,3,9\n"
    assert read(text) == (("a", "b"), [[5, 0], [1, 3]])


def test_many_classes_stay_sparse():
    counts = count_table(sparse.eye_array(21_841, dtype=int) * 3, "truth", Options())
    assert (counts.k, counts.n) == (21_841, 65_523)


@pytest.mark.parametrize(
    ("table", "rows", "message"),
    [
        (WORKED, None, 'rows="truth"'),
        (WORKED, "columns", "rows= takes"),
        ([[1, 2], [3]], "truth", "ragged: row 2"),
        ("1,2;3", "truth", "ragged"),
        (",a,b\na,1,2\nb,3\n", "truth", "NaN.* in row 2, column 2"),
        ("  a b\na 1 2\nb 3\n", "truth", "line 3, is ragged"),
        ([[1, 2, 3], [4, 5, 6]], "truth", "square"),
        ([1, 2, 3, 4], "truth", "list of rows"),
        ([], "truth", "square"),
        ([[1, -2], [3, 4]], "truth", "-2 in row 1, column 2"),
        ([[1, None], [3, 4]], "truth", "NaN"),
        ([[1, "x"], [3, 4]], "truth", "'x'"),
        ([[0.9, 0.1], [0.2, 0.8]], "truth", "shares"),
        ("90%,10%;20%,80%", "truth", "shares"),
        ([[2**60, 1], [1, 1]], "truth", "limit"),
        ("50,3,53;4,43,47;54,46,100", "truth", "look like totals"),
        (",a,b,Total\na,50,3,53\nb,4,43,47\nTotal,54,45,100\n", "truth", "add up to 46"),
        (pd.DataFrame(WORKED, ["a", "b"], ["x", "y"]), "truth", "by name"),
        (pd.DataFrame(WORKED, ["a", "a "], ["a", "b"]), "truth", "Two rows"),
        (pd.crosstab(PRED, TRUTH), "truth", "own headings"),
        ("truth,pred,n\na,a,5\na,b,1\n", "truth", "count"),
        (",a,b,c\na,5,1,0\nb,0,1,1\nc,1,x,1\n", "truth", "row 3 has 'x'"),
        ("nowhere.csv", "truth", "no file"),
    ],
)
def test_refusals(table, rows, message):
    with pytest.raises(InputError, match=message):
        read(table, rows)


@pytest.mark.parametrize(
    "text",
    [
        "Confusion matrix:\n[[1684    8]\n [  29  134]]\n",
        "Confusion Matrix\n1684 8\n29 134\n",
        ",0,1\n0,TN = 1684,FP = 8\n1,29 (FN),134 (TP)\n",
        "| | 0 | 1 |\n|--|--|--|\n| **0** | **1684** | 8 |\n| **1** | 29 | **134** |\n",
        "n=1855,Predicted: 0,Predicted: 1,\nActual: 0,1684,8,1692\nActual: 1,29,134,163\n,1713,142,\n",
        '{"0": {"0": 1684, "1": 8}, "1": {"0": 29, "1": 134}}',
    ],
)
def test_tables_copied_from_tutorials(tmp_path, text):
    (path := tmp_path / "table.txt").write_text(text)
    assert read(path) == ((0, 1), WORKED)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_matrix_that_names_its_axes_can_be_the_data(tmp_path, suffix):
    rows = [["Actual", "Predicted", None], [None, "cat", "dog"], ["cat", 50, 3], ["dog", 4, 43]]
    save = pd.DataFrame(rows).to_csv if suffix == "csv" else pd.DataFrame(rows).to_excel
    save(path := tmp_path / f"matrix.{suffix}", header=False, index=False)
    report = ff.evaluate(data=path, positive="dog")
    assert (report.tp, report.fn, report.fp, report.tn) == (43, 4, 3, 50)
