"""A row leaves the count only on proof, and a table means the same however it is saved."""

import io
import random
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading import cells, count, write

import fourfold as ff
from fourfold.core.errors import InputError
from fourfold.read import table
from fourfold.read.opening import open_table

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label")

PETS = "id,truth,pred,score\n" + "".join(
    f"{at},{pair},0.25\n"
    for at, pair in enumerate(["cat,cat", "dog,cat", "dog,dog", "cat,cat", "dog,dog"] * 6)
)
BITS = "truth,pred\n" + "1,1\n0,0\n0,1\n1,1\n" * 10


def every_form(tmp_path, text):
    """The table as a CSV file, a frame, Parquet, JSON Lines and a workbook."""
    frame = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False, na_values=[""])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    return [
        write(tmp_path, "a.csv", text),
        frame,
        *(tmp_path / f"a.{x}" for x in ("parquet", "jsonl", "xlsx")),
    ]


def spelt(counts):
    return {(str(truth), str(pred)): amount for (truth, pred), amount in cells(counts).items()}


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (PETS, "Total,,,7.5\n"),
        (PETS, "Total,30,30,7.50\n,,,\n"),
        (PETS, "TOTAL_TRUE,,24,\n"),
        (PETS, ",合計,30,\n"),
        (PETS, ",,,\n,Accuracy,80%,\n,Precision,0.67,\n,Recall,1.0,\n,F1,0.8,\n"),
        (BITS, "Total,30\n"),
        (BITS, "20,30\n"),
        (BITS, "0.5,0.75\n"),
        (BITS, "Correct,30\nWrong,10\n"),
        (BITS, "Richtig,30/40\n"),
        ("truth,pred\n1,1\n0,1\n", "0.5,1\n"),
        ("id,truth,pred\n1,1,1\n2,0,1\n3,1,1\n", ",2,3\n"),
        ("pred,truth,id\n1,1,1\n1,0,2\n0,0,3\n", "2,1,Total\n"),
    ],
    ids=range(13),
)
def test_proved_totals_are_left_out_and_said(tmp_path, rows, last):
    expected = spelt(count(write(tmp_path, "clean.csv", rows)))
    for data in every_form(tmp_path, rows + last):
        counts = count(data)
        assert spelt(counts) == expected
        assert counts.left_out["totals"] == sum(bool(line.strip(",")) for line in last.split())


@pytest.mark.parametrize(
    "text",
    [
        PETS + "Total,29,29,\n",
        PETS + ",Recall,0.123,\n",
        BITS + "Correct,17\n",
        BITS + "Richtig,17\n",
        BITS + "0.41,0.62\n",
        BITS + "Total,\n",
        BITS + "Source: our study,\n",
    ],
    ids=range(7),
)
def test_a_doubtful_last_row_is_refused_with_its_place(tmp_path, text):
    lines = text.count("\n")
    for data, place in zip(every_form(tmp_path, text), [lines, *[lines - 1] * 3, lines], strict=True):
        with pytest.raises(InputError, match=rf"unclear whether \w+ {place} .*is data"):
            count(data)


@pytest.mark.parametrize(
    "text",
    [
        "truth,pred\nnone,none\npartial,none\ntotal,total\n",
        "truth,pred\nnone,none\npartial,none\nTotal,\n",
        "truth,pred\n10,10\n20,20\n30,30\n",
        "truth,pred\n1,1\n2,2\n1.10,1.1\n",
        "truth,pred\n" + "0,0\n" * 20 + "1,1\n1,1\n2,2\n",
        "text,truth,pred\ngood,1,1\nbad,0,1\ngood,0,0\nTotal,1,0\n",
        "id,truth,pred\n0,a,a\n1,b,a\n2,Total,\n",
        "truth,pred,score\na,a,0.9\nb,a,0.1\nTotal,,0.5\n",
        "field,truth,pred\n"
        + "Vendor,Acme,Acme\nCity,Paris,Paris\nTotal,2,2\n"
        + "City,Rome,Rome\nTotal,12,13\n" * 6,
        "token,truth,pred\n" + "the,0,0\n" * 300 + "Total,7,7\n9.50,7,7\nTOTAL,7,7\n",
        "token,truth,pred\n" + "the,O,O\n" * 300 + "9.50,Total,Total\n" * 2,
        "truth,pred\nother,17\n" + "0,0\n" * 300 + "other,17\n",
        BITS + "255,255\n",
        BITS + "other,1\n",
        BITS + "1,unknown\n",
    ],
    ids=range(15),
)
def test_rows_that_only_look_like_totals_stay(tmp_path, text):
    for data in every_form(tmp_path, text):
        counts = count(data)
        assert (counts.rows, counts.left_out) == (text.count("\n") - 1, {})


def test_a_last_row_with_no_truth_needs_no_other_proof(tmp_path):
    assert count(write(tmp_path, "a.csv", PETS + "Total,,17,\n")).left_out == {"no_truth": 1}


def test_a_doubtful_last_row_can_be_ignored(tmp_path):
    path = write(tmp_path, "a.csv", BITS + "Correct,17\n")
    assert ff.confusion_matrix(data=path, ignore="Correct").n == 40


@pytest.mark.parametrize("names", [["id"], ["score"], ["id", "score"], ["truth"], ["pred", "truth"]])
def test_the_columns_read_do_not_change_the_rows(tmp_path, names):
    rows = open_table(write(tmp_path, "a.csv", PETS + "TOTAL_TRUE,,24,\n")).slices(names)
    assert sum(len(columns[0]) for columns in rows) == 30


def test_a_short_row_must_be_totals(tmp_path):
    for last in ("Total,30\n", "(30 rows)\n"):
        assert count(write(tmp_path, "a.csv", PETS + last)).left_out == {"totals": 1}
    with pytest.raises(InputError, match="line 32, is ragged"):
        count(write(tmp_path, "a.csv", PETS + "Total\n"))


def test_subtotals(tmp_path):
    groups = "".join(f"c{at},c{at},5\nc{at},c0,1\nc{at} Total,,6\n" for at in range(90))
    for data in every_form(tmp_path, f"truth,pred,n\n{groups}Grand Total,,540\n"):
        counts = count(data, count="n")
        assert (counts.amount.sum(), counts.left_out) == (540, {"totals": 91})
    part = "x,a,a\ny,b,a\n" * 150
    for data in every_form(
        tmp_path, f"id,truth,pred\nTotal,601,601\n{(part + 'Subtotal,300,300' + chr(10)) * 2}z,a,a\n"
    ):
        counts = count(data)
        assert (counts.rows, counts.left_out) == (601, {"totals": 3})


def test_a_long_table_can_end_in_totals_but_has_no_subtotals(monkeypatch):
    monkeypatch.setattr(table, "BLOCK", 10)
    rows = [("x", 1, 1), ("y", 0, 1)] * 20
    frame = pd.DataFrame([*rows, *rows, ("Total", 40, 80)], columns=["name", "truth", "pred"])
    assert cells(count(frame)) == {(1, 1): 40, (0, 1): 40}
    frame = pd.DataFrame([*rows, ("Subtotal", 20, 40), *rows, ("Total", 40, 80)], columns=frame.columns)
    with pytest.raises(InputError, match=r"row 41 .*delete the subtotals"):
        count(frame)


def test_lines_are_named_past_totals(tmp_path):
    text = "truth,pred,w\na,a,1\na,b,1\na Total,,2\nb,b,-1\nb,b,9\nb Total,,8\nGrand Total,,10\n"
    with pytest.raises(InputError, match="line 5 of"):
        count(write(tmp_path, "a.csv", text), weight="w")


WORDS = ["Total", "total", "sum", "Note", "Mean", "-", "--", "---", "cat", "cat Total", "+"]
TEXTS = [*WORDS, "Overall a great phone", "Note: late", "Total 12", "12", "Sum, or not", ""]


@pytest.mark.parametrize("seed", range(60))
def test_generated_tables_lose_no_row_in_any_form(tmp_path, seed):
    rng = random.Random(seed)
    size = rng.choice([2, 3, 5, 12, 40])
    labels = rng.sample(WORDS, rng.randint(2, 5)) if seed % 4 else ["0", "1", "2"]
    columns = {
        "id": [str(at) for at in range(size)],
        "text": rng.choices(TEXTS, k=size),
        "truth": rng.choices(labels, k=size),
        "pred": rng.choices([*labels, ""], k=size),
        "score": [str(round(rng.random(), 2)) for _ in range(size)],
    }
    frame = pd.DataFrame(
        {name: x for name, x in columns.items() if name in ("truth", "pred") or rng.random() < 0.5}
    )
    expected = Counter(zip(columns["truth"], [pred or "None" for pred in columns["pred"]], strict=True))
    for data in every_form(tmp_path, frame.to_csv(index=False)):
        assert spelt(count(data)) == expected


def unordered_forms(tmp_path, text):
    """The table inside an engine, and in batches."""
    path = write(tmp_path, "a.csv", text)
    return [pl.scan_csv(path, infer_schema_length=None), pd.read_csv(path, chunksize=7)]


@pytest.mark.parametrize(
    "text",
    [
        PETS + ",Total,30,\n",
        PETS + ",Grand Total,,7.5\n",
        PETS + ",30,30,\n",
        BITS + "20,30\n",
        BITS + "Correct,17\n",
    ],
    ids=range(5),
)
def test_engines_and_batches_refuse_totals(tmp_path, text):
    for data in unordered_forms(tmp_path, text):
        with pytest.raises(InputError, match=r"looks like totals.*ignore="):
            count(data)


def test_the_advice_on_totals_in_an_engine_works(tmp_path):
    for data in unordered_forms(tmp_path, BITS + "20,30\n"):
        assert ff.confusion_matrix(data=data, ignore="20").n == 40
    for data in unordered_forms(tmp_path, BITS + "20,30\n"):
        assert ff.confusion_matrix(data=data, labels=[0, 1, 20, 30]).n == 41


@pytest.mark.parametrize(
    "text",
    [
        BITS + "255,255\n",
        BITS + "2,2\n",
        PETS + ",Total,Total,\n",
        PETS + ",Total,cat,\n",
        PETS + ",Error,,\n",
    ],
    ids=range(5),
)
def test_a_rare_class_in_an_engine_is_data(tmp_path, text):
    for data in unordered_forms(tmp_path, text):
        assert count(data).rows == text.count("\n") - 1


WORDS_ONLY = "truth,pred\n" + "a,a\nb,b\nb,a\na,a\n" * 10


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (BITS, "Total,40"),
        (BITS, "20,30"),
        (BITS, "20,30\n40,40"),
        (BITS, "0.5,0.75"),
        (WORDS_ONLY, "Total,40"),
        (WORDS_ONLY, "Accuracy,0.75"),
    ],
    ids=range(6),
)
def test_columns_taken_from_a_sheet_give_what_the_sheet_gives(rows, last):
    clean, sheet = (pd.read_csv(io.StringIO(text)) for text in (rows, rows + last))
    expected = ff.confusion_matrix(data=clean)
    for found in (ff.confusion_matrix(sheet.truth, sheet.pred), ff.confusion_matrix(data=sheet)):
        assert (found.labels, found.to_numpy().tolist()) == (expected.labels, expected.to_numpy().tolist())
        assert found.left_out == {"totals": len(last.split())}


@pytest.mark.parametrize("form", [pd.Series.to_numpy, pd.Series.tolist])
@pytest.mark.parametrize("rows", [BITS, WORDS_ONLY], ids=range(2))
def test_lists_and_arrays_lose_a_row_that_says_total(rows, form):
    sheet = pd.read_csv(io.StringIO(rows + "Total,40"))
    found = ff.confusion_matrix(form(sheet.truth), form(sheet.pred))
    assert (found.n, found.accuracy, found.left_out) == (40, 0.75, {"totals": 1})


@pytest.mark.parametrize("form", [list, np.array])
def test_a_batch_keeps_a_last_row_that_equals_a_count_or_a_sum(form):
    for batch in ([0] * 10 + [1, 11], [0, 1] * 6 + [6], ["a", "b"] * 8 + ["16"]):
        for options in ({}, {"missing": "drop"}):
            assert ff.confusion_matrix(form(batch), form(batch), **options).n == len(batch)
    assert ff.evaluate(*[form([0] * 16 + [1])] * 2, by=form(["a", "b"] * 8 + ["all"])).n == 17
    assert ff.curves(form(["ok"] * 15 + ["error"]), np.arange(16.0), positive="error").metric("roc_auc") == 1


def test_a_score_of_one_is_no_error_rate():
    rows = {"truth": ["ok"] * 30 + ["error"], "score": [0] * 30 + [1]}
    with pytest.raises(InputError, match="unclear whether"):
        ff.evaluate(data=rows, score="score", positive="error")


def test_totals_leave_the_scores_groups_and_weights_of_loose_columns():
    sheet = pd.read_csv(io.StringIO("y,s,g,w\n" + "1,.75,a,1\n0,.25,b,2\n" * 10 + "Total,10,,30"))
    report = ff.evaluate(sheet.y, score=sheet.s, by=sheet.g, weight=sheet.w)
    assert (report.n, report.accuracy, len(report.groups)) == (30, 1, 2)


def test_a_last_class_of_loose_columns_is_data():
    assert ff.confusion_matrix(*[["total", "net"] * 10 + ["total"]] * 2).n == 21
    assert ff.confusion_matrix(*[["tax", "net"] * 10 + ["total"]] * 2).n == 21
    batch = [*range(29), 3, 4, 31]  # the last class equals the number of rows above it
    assert ff.confusion_matrix(batch, batch, missing="drop").n == 32
    assert ff.confusion_matrix(data={"truth": batch, "pred": batch}).n == 32


def test_a_caption_of_totals_with_no_figure_is_asked_about(tmp_path):
    for data in every_form(tmp_path, WORDS_ONLY + "Total,\n"):
        with pytest.raises(InputError, match="unclear whether"):
            count(data)


def test_raters_and_models_taken_from_a_sheet():
    sheet = pd.read_csv(io.StringIO(BITS + "Total,40"))
    assert ff.agreement(sheet.truth, sheet.pred).metric("cohen_kappa") == pytest.approx(0.5)
    assert ff.compare(sheet.truth, sheet.pred, sheet.pred.to_numpy()).values == {"A": 0.75, "B": 0.75}
