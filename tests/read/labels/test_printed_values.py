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
