"""Tables that name their axes, and what stands around the counts."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from fourfold.cli.running import run
from fourfold.read.counted.detection import names_its_axes
from fourfold.read.counted.four_cells import count_cells
from fourfold.read.counted.matrix import count_table
from fourfold.read.options import Options

CELLS = {("no", "no"): 61, ("no", "yes"): 7, ("yes", "no"): 12, ("yes", "yes"): 30}
TRUTH, PRED = (pd.Series(np.repeat(side, list(CELLS.values()))) for side in zip(*CELLS, strict=True))
CROSSTAB = pd.crosstab(TRUTH.rename("Actual"), PRED.rename("Predicted"))

CARET = """\
Confusion Matrix and Statistics

          Reference
Prediction no yes
       no  61  12
       yes  7  30

               Accuracy : 0.8273
                 95% CI : (0.7435, 0.8927)
    No Information Rate : 0.6182
 Mcnemar's Test P-Value : 1

       'Positive' Class : no
"""
WEKA = """\
Correctly Classified Instances          91               82.7273 %
Total Number of Instances              110

=== Confusion Matrix ===

  a  b   <-- classified as
 61  7 |  a = no
 12 30 |  b = yes
"""
# Each with what its rows are.
NAMED = {
    "caret": (CARET, "pred"),
    "knitr": ("".join(f"    ## {line}\n" for line in CARET.splitlines()), "pred"),
    "yardstick": (
        "#>           Truth\n#> Prediction no yes\n#>        no  61  12\n#>        yes  7  30\n",
        "pred",
    ),
    "r_table": (
        "      predicted\nactual no yes Sum\n   no  61   7  68\n   yes 12  30  42\n   Sum 73  37 110\n",
        "truth",
    ),
    "r_one_title": ("       pred\nspecies no yes\n    no  61   7\n    yes 12  30\n", "truth"),
    "weka": (WEKA, "truth"),
    "weka_crlf": (WEKA.replace("\n", "\r\n"), "truth"),
    "h2o": (
        "AUC:  0.91\nConfusion Matrix (vertical: actual; across: predicted) for F1-optimal threshold:\n"
        "       no yes    Error     Rate\nno     61   7 0.102941    =7/68\nyes    12  30 0.285714   =12/42\n"
        "Totals 73  37 0.172727  =19/110\n\nMaximum Metrics: Maximum metrics at their respective thresholds\n",
        "truth",
    ),
    "printed": (f"0.8273\n{CROSSTAB}\nAccuracy: 0.8273\nF1 score: 0.76\n", "truth"),
    "printed_turned": (str(CROSSTAB.T), "pred"),
    "printed_one_title": (str(CROSSTAB.rename_axis(index="row_0")), "truth"),
    "to_csv": (CROSSTAB.T.to_csv(), "pred"),
    "markdown": (
        "| Actual \\ Predicted | no | yes |\n|:--|--:|--:|\n| no | 61 | 7 |\n| yes | 12 | 30 |\n",
        "truth",
    ),
    "sheet": ("Fold 2,,,\n,,Predicted class,\n,,no,yes\nTrue class,no,61,7\n,yes,12,30\n", "truth"),
    "merged": ("Predicted,Actual,\n,no,yes\nno,61,12\nyes,7,30\n", "pred"),
    "chinese": ("\t\t實際\n\t\tno\tyes\n預測\tno\t61\t12\n\tyes\t7\t30\n", "pred"),
    "prefixes": (",pred_no,pred_yes\nreal_no,61,7\nreal_yes,12,30\n", "truth"),
    "printed_prefixes": (
        str(pd.DataFrame(CROSSTAB.values, ["Actual no", "Actual yes"], ["Pred no", "Pred yes"])),
        "truth",
    ),
    "rapidminer": (
        "\ttrue no\ttrue yes\tclass precision\npred. no\t61\t12\t83.56%\npred. yes\t7\t30\t81.08%\n"
        "class recall\t89.71%\t71.43%\t\n",
        "pred",
    ),
}


def notes(table, rows="truth"):
    return [note.code for note in count_table(table, rows, Options()).notes]


@pytest.mark.parametrize("name", NAMED)
def test_a_table_that_names_its_axes(tmp_path, name):
    text, rows = NAMED[name]
    (path := tmp_path / "table.txt").write_bytes(text.encode())
    assert ff.ConfusionMatrix(text).cells == ff.ConfusionMatrix(path, rows=rows).cells == CELLS
    assert names_its_axes(str(path))
    with pytest.raises(ff.InputError, match="own headings"):
        ff.ConfusionMatrix(text, rows={"truth": "pred", "pred": "truth"}[rows])


def test_frames_that_name_their_axes(tmp_path):
    CROSSTAB.T.to_excel(tmp_path / "table.xlsx")
    two_levels = pd.DataFrame(
        CROSSTAB.values, *(pd.MultiIndex.from_product([[x], ["no", "yes"]]) for x in ("Actual", "Predicted"))
    )
    two_levels.to_excel(tmp_path / "levels.xlsx")
    frames = [CROSSTAB, CROSSTAB.T, CROSSTAB.T.reset_index(), CROSSTAB.T.stack(), two_levels]
    for table in [*frames, CROSSTAB.T.to_dict("tight"), *tmp_path.iterdir()]:
        assert ff.ConfusionMatrix(table).cells == CELLS


@pytest.mark.parametrize(
    "table",
    [
        "61,7;12,30",
        ",no,yes\nno,61,7\nyes,12,30\n",
        "Actual/Predicted,no,yes\nno,61,7\nyes,12,30\n",
        "Predicted  no  yes\nno  61  7\nyes  12  30\n",  # R's title of the rows, or pandas' of the columns
        "true positive,x\nx,7\n",
        CROSSTAB.rename_axis(index="observed", columns="reference"),
        CROSSTAB.to_dict(),
    ],
)
def test_any_other_table_needs_rows(table):
    with pytest.raises(ff.InputError, match="which way round"):
        ff.ConfusionMatrix(table)


LABELS = [
    [0, 1, 2, 3],
    ["cat", "dog", "eel", "fox"],
    ["Class 1", "Class 2", "Class 3", "Class 4"],
    ["none", "partial", "real", "true"],
    ["build wind", "build wind float", "head lamp", "table"],
    ["良性", "惡性", "正常", "其他"],
]


def as_r_prints(frame):
    rows = [[frame.index.name, *frame.columns], *frame.itertuples()]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = [" ".join(f"{x!s:>{width}}" for x, width in zip(row, widths, strict=True)) for row in rows]
    return "\n".join([" " * widths[0] + frame.columns.name, *lines])


@given(
    st.sampled_from(LABELS),
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(0, 3), st.sampled_from([1, 2, 3, 37, 211])), max_size=12
    ),
    st.booleans(),
    st.booleans(),
)
def test_a_crosstab_reads_alike_however_it_is_written(labels, entries, margins, turned):
    pairs = [(labels[t], labels[p]) for t, p, n in [(0, 0, 5), (1, 0, 1), *entries] for _ in range(n)]
    truth, pred = (
        pd.Series(side, name=x) for side, x in zip(zip(*pairs, strict=True), ("truth", "pred"), strict=True)
    )
    frame = pd.crosstab(*(pred, truth) if turned else (truth, pred), margins=margins)
    expected = pd.Series(pairs).value_counts().to_dict()
    tables = [frame, frame.to_string(), frame.to_csv(), frame.to_csv(sep="\t")]
    if " " not in str(labels[0]) or set(truth) == set(pred):  # R puts a single space between labels
        tables.append(as_r_prints(frame))
    for table in tables:
        assert ff.ConfusionMatrix(table).cells == expected


@pytest.mark.parametrize(
    "text",
    [
        ",no,yes,Total,Area (ha)\nno,61,7,68,900\nyes,12,30,42,4\nTotal,73,37,110,904\n",
        ",no,yes,Total,weight\nno,61,7,68,0.3\nyes,12,30,42,0.7\n",
        ",no,yes,% correct\nno,61,7,89.7%\nyes,12,30,100%\n",
        ",no,yes\nno,61,7\nyes,12,30\nTotal,73,37\nArea,5000,700\n",
    ],
)
def test_figures_that_are_shown_to_be_no_class_are_left_out(text):
    assert ff.ConfusionMatrix(text, rows="truth").cells == CELLS and "no_class" in notes(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",no,yes,Area\nno,61,7,9\nyes,12,30,4\n", "column 'Area'"),
        (",no,yes,zone size\nno,61,7,9000\nyes,12,30,4000\n", "column 'zone size'"),
        (",0,1,weight\n0,61,7,2\n1,12,30,1\n", "column 'weight'"),
        (",no,yes\nno,61,7\nyes,12,30\nArea,5000,700\n", "row 'Area'"),
        (",no,yes\nno,61,7,3\nyes,12,30,4\n", "no label"),
        (",no,yes,All\nno,61,7,68\nyes,12,30,42\nAll,73,38,110\n", "add up to 37"),
        (",no,yes,Total\nno,61,7,68\nyes,12,30,41\n", "add up to 42"),
        (CARET + CARET, "several matrices"),
        (WEKA + WEKA, "several matrices"),
        (",a,b,,,c,d\na,5,1,,c,3,1\nb,2,6,,d,1,4\n", "several matrices"),
        ("train\n[[5 1]\n [2 6]]\ntest\n[[3 1]\n [1 4]]\n", "several matrices"),
        (",a,b,c\na,5,1,1\nb,2,6,1\nContinued\nc,,,4\n", "line 5, has counts outside"),
        (",dogs,cat\ndog,50,1\ncat,2,60\n", "look like one class"),
        (",0,1\nno,50,1\nyes,2,6\n", "by name"),
        ("Recall (%)\n,a,b\na,90,10\nb,25,75\n", "percentages"),
        (",a,b\na,100%,0%\nb,0%,100%\n", "percentages"),
        (CARET.replace("61", "55.5"), "shares"),
        ("truth,pred\n" + "1,0\n" * 6000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_doubtful_tables_are_refused(text, message):
    with pytest.raises(ff.InputError, match=message):
        ff.ConfusionMatrix(text, rows="pred" if "Reference" in text else "truth")


@pytest.mark.parametrize(
    "text",
    [
        "Fold 3\n61 7\n12 30\n",
        "  0 1\n\x1b[32m0\x1b[0m 61 7\n1 12 30\n",
        "array([[61, 7], [12, 30]], dtype=int64)",
        "[[61  7]\n [12 30]]\n  precision recall f1-score support\n\n0  0.84  0.90  0.87  68\n1  0.81  0.71  0.76  42\n"
        "   accuracy   0.83   110\n",
        ',"Predicted\n0","Predicted\n1"\nActual 0,61,7\nActual 1,12,30\n',
        ",０,１\n0,61,7\n1,12,30\n",
        ",0,1,n\n0,61,7,68\n1,12,30,42\nMean,36,18,55\n",
    ],
)
def test_other_ways_to_print_one_table(text):
    assert np.asarray(ff.ConfusionMatrix(text, rows="truth")).tolist() == [[61, 7], [12, 30]]


def test_a_class_called_error_that_is_never_predicted_stays():
    assert ff.ConfusionMatrix(",ok,warn\nerror,5,1\nok,20,9\nwarn,1,4\n", rows="truth").n == 40


def test_labels_or_totals_show_that_a_column_is_a_class():
    text = ",no,yes,abstain\nno,61,7,2\nyes,12,30,1\n"
    assert ff.ConfusionMatrix(text, rows="truth", labels=["no", "yes", "abstain"]).n == 113
    assert ff.ConfusionMatrix(",no,yes,abstain,Sum\nno,61,7,2,70\nyes,12,30,1,43\n", rows="truth").n == 113


def test_the_order_of_a_table_is_shown_but_not_declared():
    grades = ["low", "mid", "high"]
    frame = pd.DataFrame([[20, 2, 1], [3, 30, 2], [1, 2, 25]], grades, grades)
    plain = ff.ConfusionMatrix(frame.to_csv(), rows="truth")
    assert plain.labels == grades and "quadratic" not in str(plain.report()).lower()
    ranked = frame.set_axis(pd.CategoricalIndex(grades, grades, ordered=True))
    for cm in (
        ff.ConfusionMatrix(frame, rows="truth", labels=grades),
        ff.ConfusionMatrix(ranked, rows="truth"),
    ):
        assert "quadratic" in str(cm.report()).lower()


def test_what_no_rule_can_settle_is_said():
    assert notes(CROSSTAB.to_dict(), "pred") == ["outer_keys_pred"]
    assert notes("90,7,3;10,80,11;0,5,95") == ["maybe_percentages"]


def test_decimal_and_sep_settle_doubt():
    text = ";a;b\na;1.684;8\nb;29;1.000\n"
    with pytest.raises(ff.InputError):
        count_table(text, "truth", Options())
    assert count_table(text, "truth", Options(), decimal=",").n == 2721
    assert count_table(":a:b\na:5:1\nb:2:6\n", "truth", Options(), sep=":").n == 14


@pytest.mark.parametrize(
    "text",
    [
        "truth,pred\n0,1\n1,0\n",
        "truth,pred,n\na,a,5\nb,a,1\n",
        "id,actual,predicted\n1,actual,predicted\n2,predicted,actual\n",
        "truth,cat,dog\ncat,0.9,0.1\ndog,0.2,0.8\n",
        "truth,cat,dog\ncat,1,0\ndog,0,1\ncat,0,1\n",
        "truth,pred,cat,dog\ncat,dog,0,1\ndog,dog,0,1\n",
        "truth,pred_cat,pred_dog\ncat,0.9,0.1\ndog,0.2,0.8\ncat,0.6,0.4\n",
        "truth,pred_0,pred_1\n0,1,0\n1,1,1\n1,0,1\n",
        "truth,pred_1\n0,1\n1,1\n",
    ],
)
def test_a_file_of_rows_is_never_taken_for_a_matrix(tmp_path, text):
    (path := tmp_path / "rows.csv").write_text(text)
    assert not names_its_axes(str(path))


@pytest.mark.parametrize(
    ("text", "n"), [(CARET, 110), ("truth,pred\n" + "a,b\nb,b\n" * 20_000, 40_000)], ids=["matrix", "rows"]
)
def test_standard_input_is_looked_at_but_not_used_up(monkeypatch, tmp_path, text, n):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert run(["-", "-o", str(tmp_path / "saved.json")]) == 0
    assert ff.load(tmp_path / "saved.json").n == n


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ({}, (0, 1)),
        ({"positive": "0"}, (1, 0)),
        ({"positive": "spam"}, ("not spam", "spam")),
        ({"labels": ["spam", "ham"], "positive": "spam"}, ("ham", "spam")),
        ({"names": {0: "ham", 1: "spam"}, "positive": "spam"}, (0, 1)),
    ],
)
def test_four_cells(options, classes):
    counts = count_cells("1,090", np.int8(10), 20.0, 0, Options(**options))
    order = [counts.labels.index(label) for label in classes]
    assert counts.dense()[np.ix_(order, order)].tolist() == [[0, 20], [10, 1090]]
    assert counts.labels[counts.positive_index] == classes[1]


@pytest.mark.parametrize(
    ("tp", "options", "message"),
    [
        (None, {}, "Add tp="),
        *((bad, {}, "whole number") for bad in (-1, 0.9, "many", True, [1], float("inf"), float("nan"))),
        (1, {"labels": ["ham", "spam"]}, "positive="),
        (1, {"labels": ["ham", "spam"], "positive": "eggs"}, "not among"),
        (1, {"labels": [0, 1, 2]}, "two classes"),
    ],
)
def test_four_cells_refused(tp, options, message):
    with pytest.raises(ff.InputError, match=message):
        count_cells(tp, 1, 1, 1, Options(**options))


@pytest.mark.parametrize("name", ["caret.txt", "axis_titles.txt", "axis_titles.csv", "prefixed_matrix.csv"])
def test_reported_tables_need_no_option(faults, tmp_path, name):
    assert run([str(faults / name), "-o", str(tmp_path / "saved.json")]) == 0
    cm = ff.load(tmp_path / "saved.json")
    assert cm.cells == {("no", "no"): 50, ("no", "yes"): 5, ("yes", "no"): 20, ("yes", "yes"): 25}


def test_other_reported_tables(faults):
    assert np.asarray(ff.ConfusionMatrix(faults / "weka.txt")).tolist() == [[40, 6], [9, 25]]
    extra = ff.ConfusionMatrix(faults / "extra_column.csv", rows="pred")
    assert (extra.n, extra.accuracy) == (100, 0.75)
    with pytest.raises(ff.InputError, match="several matrices"):
        ff.ConfusionMatrix(faults / "several_matrices.xlsx", rows="truth")
