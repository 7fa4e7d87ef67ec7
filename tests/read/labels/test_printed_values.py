"""Values that were written to a file with `str`, as a prediction loop leaves them."""

import pandas as pd
import pytest
from reading import cells, count

import fourfold as ff


def saved(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(path := tmp_path / "a.csv", index=False)
    return path


@pytest.mark.parametrize(
    "form",
    [
        "[{}]",
        "[[{}.]]",
        "({},)",
        "['{}']",
        "b'{}'",
        "tensor({})",
        "tensor([{}.], device='cuda:0', grad_fn=<RoundBackward0>)",
        "array([{}], dtype=int32)",
        "np.float32({}.0)",
        "tf.Tensor({}, shape=(), dtype=int64)",
    ],
)
def test_a_printed_value_is_that_value(tmp_path, form):
    path = saved(tmp_path, truth=[0, 1, 1], pred=[form.format(x) for x in (0, 1, 0)])
    assert cells(count(path)) == {(0, 0): 1, (1, 1): 1, (1, 0): 1}


def test_printed_words_match_in_memory_too():
    assert ff.confusion_matrix(["cat", "dog"], ["['cat']", "b'dog'"]).accuracy == 1


@pytest.mark.parametrize(
    "labels", [["[PAD]", "PAD"], ["(1)", "1x"], ["[0, 10]", "(10, 20]"], ["[0,5)", "b'"]]
)
def test_other_brackets_are_part_of_the_label(tmp_path, labels):
    assert set(count(saved(tmp_path, truth=labels, pred=labels[::-1])).labels) == set(labels)


@pytest.mark.parametrize("scores", [["[0.2]", "tensor(0.9000)"], ["[0.8 0.2]", "[1.e-01 9.e-01]"]])
def test_printed_scores(tmp_path, scores):
    report = ff.evaluate(data=saved(tmp_path, truth=[0, 1], p=scores), score="p")
    assert report.accuracy == report.metric("roc_auc") == 1


@pytest.mark.parametrize(
    ("pred", "says"),
    [
        (["[0.1]", "[0.8]"], "look like scores"),
        (["[0.9 0.1]", "[0.2, 0.8]"], "holds lists"),
        (["['a', 'b']", "['b', 'c']"], "holds lists"),
        (["LABEL_0", "LABEL_1"], "Numbers never equal text.*aliases="),
    ],
)
def test_answers_of_another_kind_are_refused(tmp_path, pred, says):
    with pytest.raises(ff.InputError, match=says):
        count(saved(tmp_path, truth=[0, 1], pred=pred))


def test_bold_and_invisible_characters_are_spelling_but_stars_are_not():
    assert ff.confusion_matrix(["yes", "no", "no"], ["**Yes.**", "no\u200b", "**no**."]).accuracy == 1
    assert len(ff.confusion_matrix(["*", "***", "*****"], ["*****", "*", "***"]).labels) == 3


@pytest.mark.parametrize(
    "pred",
    [
        ["[np.str_('a'), np.str_('b (c)')]", "array([], dtype=object)"],
        ['c("a", "b (c)")', "character(0)"],
        ["frozenset({'a', 'b (c)'})", "frozenset()"],
    ],
)
def test_printed_label_sets(tmp_path, pred):
    result = ff.multilabel(data=saved(tmp_path, truth=["a;b (c)", "a"], pred=pred))
    assert result.labels == ["a", "b (c)"] and result.metric("micro_f1") == 0.8


@pytest.mark.parametrize(
    ("truth", "pred", "says"),
    [("a", "{'a': True, 'b': False}", "is a record"), ("0101", "1100", "a 0 or 1 for each label")],
)
def test_cells_that_are_no_label_sets(tmp_path, truth, pred, says):
    with pytest.raises(ff.InputError, match=says):
        ff.multilabel(data=saved(tmp_path, truth=[truth], pred=[pred]))


def test_the_keys_of_a_record_are_no_scores(tmp_path):
    with pytest.raises(ff.InputError, match="must hold numbers"):
        ff.evaluate(data=saved(tmp_path, truth=[0, 1], p=["{'0': 0.1, '1': 0.9}"] * 2), score="p")


@pytest.mark.parametrize(
    "pred",
    ["tensor([1, 2, 0], device='cuda:0')", "[np.int64(1), np.int64(2), np.int64(0)]", "1 2 0", "B-X,I-X,O"],
)
def test_printed_tags(tmp_path, pred):
    path = saved(tmp_path, truth=["1 2 0"], pred=[pred])
    assert ff.entities(data=path, names=["O", "B-X", "I-X"]).metric("micro_f1") == 1
