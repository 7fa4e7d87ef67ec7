"""One multilabel input has one meaning in every container."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from reading import write
from sklearn.metrics import multilabel_confusion_matrix

import fourfold as ff


def saved(folder, name, columns, cell=None):
    frame = pd.DataFrame(columns)
    if name.endswith("csv"):
        frame.map(cell).to_csv(folder / name, index=False)
    else:
        frame.to_json(folder / name, orient="records", lines=True)
    return folder / name


CONTAINERS = {
    "dict": lambda x, _: x,
    "pandas": lambda x, _: pd.DataFrame(x),
    "pandas of arrays": lambda x, _: pd.DataFrame(x).map(np.array),
    "polars": lambda x, _: pl.DataFrame(x),
    "lazy": lambda x, _: pl.LazyFrame(x),
    "arrow": lambda x, _: pa.table(x),
    "iterator": lambda x, _: iter([x]),
    "jsonl": lambda x, folder: saved(folder, "a.jsonl", x),
    "csv": lambda x, folder: saved(folder, "a.csv", x, str),
    "csv of arrays": lambda x, folder: saved(folder, "a.csv", x, lambda row: str(np.array(row, float))),
    "csv of scalars": lambda x, folder: saved(folder, "a.csv", x, lambda row: str(list(np.array(row)))),
}


def matrices(result):
    return {label: result[label].to_numpy().tolist() for label in result.labels}


@pytest.mark.parametrize("container", CONTAINERS)
@settings(max_examples=6)
@given(sides=st.tuples(st.just(2), st.integers(2, 5), st.integers(1, 4)).flatmap(lambda x: arrays(bool, x)))
def test_lists_of_0_and_1_are_indicators(container, sides, tmp_path):
    truth, pred = sides.astype(int).tolist()
    found = ff.multilabel("t", "p", data=CONTAINERS[container]({"t": truth, "p": pred}, tmp_path))
    padded = np.pad(sides, [(0, 0), (0, 0), (0, 1)])  # scikit-learn takes one column for two classes
    assert list(matrices(found).values()) == multilabel_confusion_matrix(*padded)[:-1].tolist()
    assert matrices(found) == matrices(ff.multilabel(truth, pred))


@pytest.mark.parametrize("container", sorted(CONTAINERS.keys() - {"iterator"}))
def test_one_late_label_number_makes_them_all_labels(container, tmp_path):
    columns = {"t": [[0, 1]] * 300 + [[2]], "p": [[1, 0]] * 301}
    found = ff.multilabel("t", "p", data=CONTAINERS[container](columns, tmp_path))
    assert found.exact_match == ff.multilabel(*columns.values()).exact_match == 300 / 301


def test_an_iterator_is_held_to_what_its_first_batch_shows():
    with pytest.raises(ff.InputError, match=r"lists of 2 values.*\[2\]"):
        ff.multilabel("t", "p", data=iter([{"t": [[0, 1]], "p": [[0, 1]]}, {"t": [[2]], "p": [[0, 1]]}]))


@pytest.mark.parametrize("container", ["dict", "polars", "lazy", "jsonl", "csv"])
def test_lists_of_scores(container, tmp_path):
    columns = {"t": [[1, 0, 1], [0, 1, 0]], "p": [[0.9, 0.2, 0.4], [0.1, 0.8, 0.3]]}
    data = CONTAINERS[container](columns, tmp_path)
    assert ff.multilabel("t", score="p", data=data, labels=list("abc"))["c"].fn == 1
    with pytest.raises(ff.InputError, match="score="):
        ff.multilabel("t", "p", data=data)


@pytest.mark.parametrize("between", [";", " ", ", "])
def test_flags_need_no_brackets(between):
    assert ff.multilabel([between.join("101")], [between.join("010")]).exact_match == 0


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ([[1, 0, 1], [1, 0]], "different lengths"),
        ([[1, 0, 1], [1, 0, 2]], "must hold 0 or 1"),
        (["[1, 0, 1]", "n/a"], "row 2 .* has 'n/a'"),
        (["[1, 0, 1]", "[error]"], "different lengths"),
    ],
)
def test_damaged_indicators_are_not_taken_for_labels(truth, message):
    with pytest.raises(ff.InputError, match=message):
        ff.multilabel(truth, [[0, 1, 0]] * 2)


def test_a_missing_row_of_indicators_is_wrong_for_every_label():
    assert ff.multilabel([[1, 0, 1], [0, 1, 0]], [[1, 0, 1], None]).hamming_loss == 0.5


def test_spaces_between_labels_are_asked_about():
    data = {"actual": ["red big", "blue", "big blue"], "predicted": ["red", "blue", "big"]}
    with pytest.raises(ff.InputError, match=r"'big blue' is one label or several.*labels="):
        ff.multilabel(data=data)
    assert ff.multilabel(data=data, labels=["red", "big", "blue"]).metric("micro_recall") == 3 / 5
    whole = ["red big", "big blue", "red", "big", "blue"]
    assert ff.multilabel(data=data, labels=whole).metric("micro_recall") == 1 / 3


@pytest.mark.parametrize(
    ("truth", "pred", "labels"),
    [
        (["16 0", "7"], ["0", "7 16"], [0, 7, 16]),
        (["sci fi", "fi"], ["sci fi;war", "fi"], ["fi", "sci fi", "war"]),
        (["New York", "Oslo"], ["Oslo", "Oslo"], ["New York", "Oslo"]),
        (["['a b']", "[]"], ["{'a b', 'c'}", "set()"], ["a b", "c"]),
        (["(a) and (b)", "c"], ["c", "c;d"], ["(a) and (b)", "c", "d"]),
    ],
)
def test_spaces_that_leave_no_doubt(truth, pred, labels):
    assert ff.multilabel(truth, pred).labels == labels


TRUTH, PRED = "id,image,real\n1,1,0\n2,1,1\n3,0,1\n", "id,real,image\n1,0,1\n2,1,0\n3,1,0\n"


@pytest.mark.parametrize("id", ["id", ["id"], None])
@pytest.mark.parametrize(
    "texts",
    [
        {"a.csv": TRUTH, "b.csv": PRED},
        {"a.csv": "id,comment,image,real\n1,x,1,0\n2,y,1,1E+00\n3,z,0,1\n", "b.csv": PRED},
        {"model.csv": PRED, "gold.csv": TRUTH},
        {"a.csv": "id,image,real\n1,0.9,0.1\n2,0.2,0.8\n3,0.1,0.7\n", "b.csv": TRUTH},
        {
            "a.csv": "id,prediction\n1,image\n2,real\n3,real\n",
            "b.csv": "id,text,labels\n1,x,image\n2,y,image;real\n3,z,real\n",
        },
        {"a.csv": "id,y,pred\n1,image,image\n2,image;real,real\n", "b.csv": "id,y,pred\n3,real,real\n"},
    ],
)
def test_two_files(tmp_path, texts, id):
    found = ff.multilabel(data=[write(tmp_path, name, text) for name, text in texts.items()], id=id)
    assert matrices(found) == {"image": [[1, 0], [1, 1]], "real": [[1, 0], [0, 2]]}
    assert all(name in str(found) for name in texts)


def test_a_row_with_no_partner_is_no_empty_set(tmp_path):
    paths = [
        write(tmp_path, "a.csv", "id,tags\n1,x;y\n2,\n3,\n"),
        write(tmp_path, "b.csv", "id,tags\n1,x\n3,\n"),
    ]
    with pytest.raises(ff.InputError, match="1 of the rows have a missing prediction"):
        ff.multilabel(data=paths, id="id")
    assert ff.multilabel(data=paths, id="id", missing="drop").exact_match == 0.5


def test_aliases_match_any_spelling_as_they_do_for_one_label():
    result = ff.multilabel([{"cat", "dog"}, {"dog"}], [{"Kitty.", "dog"}, {"dog"}], aliases={"kitty": "cat"})
    assert result.labels == ["cat", "dog"] and result.metric("micro_f1") == 1


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("column", "named"), [("pred_bert", None), ("mine", "mine"), ("prediction", None)])
def test_the_same_file_is_the_truth_as_for_one_label_a_row(tmp_path, column, named, step):
    truth = write(tmp_path, "a.csv", "id,labels\n1,x\n2,x\n3,y\n4,y\n")
    model = write(tmp_path, "b.csv", f"id,{column}\n1,x\n2,x\n3,x\n4,y\n")
    for function in (ff.confusion_matrix, ff.multilabel):
        assert function(pred=named, data=[truth, model][::step], id="id").metric("macro_recall") == 0.75
