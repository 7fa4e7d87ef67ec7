"""Spelling is not a class."""

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fourfold as ff
from fourfold import sklearn as dropin

cm = ff.confusion_matrix


@pytest.mark.parametrize(
    ("true", "said"),
    [
        ("Yes", "yes"),
        ("Yes", "ＹＥＳ"),
        ("don’t know", "‘don't know’"),
        ("−1", "-1"),
        ("Yes", '"Yes."'),
        ("Yes", "'yes'!"),
        ("良性", "「良性」。"),
        ("card_arrival", "Card arrival"),
        ("not spam", "not-spam"),
        ("reverted_card_payment?", "reverted_card_payment"),
        ("A", "a."),
    ],
)
def test_one_class_under_the_truths_spelling(true, said):
    matrix = cm([true, "other"], [said, "other"])
    assert (set(matrix.labels), matrix.accuracy) == ({true, "other"}, 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("A", "A+"),
        ("B", "B-"),
        ("C", "C++"),
        ("C", "C#"),
        ("?", "!"),
        ("1.10", "1.1"),
        ("-x", "x"),
        ("x2", "x²"),
        ("NET", ".NET"),
    ],
)
def test_these_are_other_classes(one, other):
    assert cm([one], [other]).accuracy == 0


def test_the_report_gives_the_rows_matched_and_the_exact_accuracy():
    report = ff.evaluate(["Yes", "No", "Yes", "No"], ["yes", "no", "no.", "No"], positive="yes")
    assert (report.positive, report.accuracy) == ("Yes", 0.75)
    assert "3 rows spell" in (text := report.to_text(width=500)) and "accuracy is 0.2500" in text


def test_several_spellings_on_each_side_are_asked_about():
    sides = ["Polish", "polish", "x"], ["polish", "Polish", "x"]
    with pytest.raises(ff.InputError, match=r'match="loose".*match="exact"'):
        cm(*sides)
    assert cm(*sides, match="loose").accuracy == 1
    assert cm(*sides, match="exact").accuracy == cm(*sides, labels=["Polish", "polish"]).accuracy == 1 / 3


def test_letters_that_the_truth_tells_apart_stay_apart():
    matrix = cm(["a", "A", "A"], ["A", "a", "A."])
    assert (matrix.labels, matrix.accuracy) == (["A", "a"], 1 / 3)


def test_options_find_a_class_in_any_spelling():
    truth, score = ["Spam", "spam", "ham", "PAD"], [0.9, 0.8, 0.1, 0.5]
    report = ff.evaluate(truth, score=score, positive="SPAM", ignore="pad")
    assert (report.tp, report.metric("roc_auc"), report.left_out) == (2, 1, {"ignored": 1})
    assert cm(["Yes", "No"], ["yes", "no"], labels=["yes", "no"]).labels == ["yes", "no"]


def test_ordered_categories_in_two_spellings_are_one_order():
    truth = pd.Categorical(["Low", "High"], ["Low", "Mid", "High"], ordered=True)
    pred = pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)
    assert (cm(truth, pred).labels, cm(truth, pred).metric("qwk")) == (["Low", "Mid", "High"], 1)


def test_the_drop_in_is_exact():
    assert dropin.accuracy_score(["Yes", "no"], ["yes", "no"]) == 0.5


def test_label_sets_and_comparisons():
    assert ff.multilabel([{"Cat", "dog"}, {"Cat"}], [{"cat", "Dog."}, set()]).exact_match == 0.5
    assert ff.compare(["Yes", "No"], ["yes", "no"], ["YES", "YES"]).values == {"A": 1, "B": 0.5}


WORDS = st.sampled_from(["Yes", "yes", "no", "No.", "a", "A", "a_b", "A B"])


@given(
    rows=st.lists(st.tuples(WORDS, WORDS), min_size=2, max_size=8), cut=st.integers(1, 7), saved=st.booleans()
)
def test_batches_add_up_to_the_whole(tmp_path_factory, rows, cut, saved):
    assume(cut < len(rows))
    try:
        whole = ff.evaluate(*zip(*rows, strict=True))
    except ff.InputError:
        assume(False)
    parts = [ff.evaluate(*zip(*part, strict=True)) for part in (rows[:cut], rows[cut:])]
    if saved:
        parts[0].save(path := tmp_path_factory.mktemp("shard") / "part.json")
        parts[0] = ff.load(path)
    assert sum(parts) == whole and str(sum(parts)) == str(whole)


def test_a_result_saved_as_exact_stays_so(tmp_path):
    ff.evaluate(["Yes", "no"], ["yes", "no"], match="exact").save(tmp_path / "exact.json")
    total = ff.load(tmp_path / "exact.json") + ff.evaluate(["no"], ["NO"])
    assert (total.labels, total.accuracy) == (["Yes", "no", "yes"], 2 / 3)


def two_codings(true, said, times=5):
    """Labels whose accuracy is 0.75 if the two lists name the same classes."""
    return [true[at] for at in (0, 1, 1, 0)] * times, [said[at] for at in (0, 1, 0, 0)] * times


def as_file(tmp_path, truth, pred):
    pd.DataFrame({"truth": truth, "pred": pred}).to_csv(path := tmp_path / "rows.csv", index=False)
    return path


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "codings", ["T F,TRUE FALSE", "Y N,yes no", "1 0,True False", "t f,1 0", "y n,Yes. No."]
)
def test_short_forms_of_true_and_yes_are_spellings(tmp_path, codings, step):
    truth, pred = two_codings(*(side.split() for side in codings.split(",")[::step]))
    for matrix in (cm(truth, pred), cm(data=as_file(tmp_path, truth, pred))):
        assert (matrix.accuracy, len(matrix.labels)) == (0.75, 2)
    assert sum(cm([true], [said]) for true, said in zip(truth, pred, strict=True)) == cm(truth, pred)
    assert cm(truth, pred, match="exact").accuracy == 0
    assert cm(truth, pred, match="contains").accuracy == 0.75


def test_a_letter_is_no_short_form_among_other_classes():
    assert cm(["Yes", "No", "Neutral"], ["Yes", "N", "N"]).accuracy == 1 / 3
    assert cm(["T", "F", "F"], ["T", "F", "N"]).accuracy == 2 / 3


@pytest.mark.parametrize(
    ("true", "said"),
    [
        (["cat", "dog"], ["LABEL_0", "LABEL_1"]),
        (["pos", "neg"], ["positive", "negative"]),
        (["yes", "no"], ["P", "N"]),
        (["1", "0"], ["M", "F"]),
        ([2, 4], [0, 1]),
    ],
)
def test_sides_with_no_class_in_common_are_refused_and_the_advice_works(tmp_path, true, said):
    truth, pred = two_codings(true, said)
    for given_as in ({"truth": truth, "pred": pred}, {"data": as_file(tmp_path, truth, pred)}):
        for labels in (None, true):
            with pytest.raises(ff.InputError, match="aliases="):
                cm(**given_as, labels=labels)
        assert cm(**given_as, aliases=dict(zip(said, true, strict=True))).accuracy == 0.75
        assert cm(**given_as, labels=[*true, *said]).accuracy == 0


def test_label_sets_with_no_label_in_common_are_refused():
    truth, pred = [["cat"], ["dog", "cat"]] * 10, [["L0"], ["L1", "L0"]] * 10
    with pytest.raises(ff.InputError, match="no class in common"):
        ff.multilabel(truth, pred)
    assert ff.multilabel(truth, pred, aliases={"L0": "cat", "L1": "dog"}).exact_match == 1


def test_a_batch_can_be_all_wrong():
    assert cm(["cat", "dog"], ["fox", "owl"]).accuracy == 0
    assert cm([0, 1] * 30, [5, 6, 7] * 20).accuracy == 0
    assert cm(["cat"] * 30, ["dog", "fox"] * 15).accuracy == 0


def test_short_forms_hold_for_confidence_and_ordered_categories():
    truth, pred = two_codings(["Y", "N"], ["yes", "no"])
    assert ff.evaluate(truth, pred, confidence=[0.9, 0.9, 0.6, 0.8] * 5, positive="Y").metric("roc_auc") == 1
    ordered = cm(pd.Categorical(truth, ["Y", "N"], True), pd.Categorical(pred, ["yes", "no"], True))
    assert (ordered.labels, ordered.accuracy) == (["Y", "N"], 0.75)


def test_a_truth_in_two_forms_is_asked_about():
    truth, pred = ["Y", "yes", "no", "N"], ["yes", "yes", "no", "no"]
    with pytest.raises(ff.InputError, match="in short and in full"):
        cm(truth, pred)
    assert cm(truth, pred, aliases={"Y": "yes", "N": "no"}).accuracy == 1


def test_results_in_two_forms_add_up_as_their_rows_would(tmp_path):
    short, full = cm(["Y", "N"], ["Y", "N"]), cm(["yes", "no"], ["yes", "yes"])
    short.save(tmp_path / "short.json")
    full.save(tmp_path / "full.json")
    for first, second in ((short, full), (ff.load(tmp_path / "short.json"), ff.load(tmp_path / "full.json"))):
        with pytest.raises(ff.InputError, match="in short and in full"):
            first + second
    assert (cm(["Y", "N"], ["Y", "N"], aliases={"Y": "yes", "N": "no"}) + full).labels == ["no", "yes"]


def test_listing_one_form_does_not_make_classes_of_the_other():
    rows = ["Y", "yes", "no", "N"]
    with pytest.raises(ff.InputError, match="in short and in full"):
        cm(rows, rows, labels=["no", "yes"])
    assert cm(rows, rows, labels=rows).labels == rows


def test_an_untrained_model_can_miss_a_whole_batch_of_numbered_classes():
    assert cm([17] * 30 + [18] * 34, [2, 6] * 32).accuracy == 0
    assert cm(list(range(3, 1000, 15)), list(range(5, 1000, 15))).accuracy == 0
    with pytest.raises(ff.InputError, match="no class in common"):
        cm([17, 18] * 500, [2, 6] * 500)
    with pytest.raises(ff.InputError, match="looks like an id"):
        cm(list(range(3, 1000, 10)), [0, 1] * 50)


@pytest.mark.parametrize("answer", ["no prediction", "Unable to predict"])
def test_an_answer_that_mentions_predicting_is_no_header(answer):
    assert cm(["Y", "N", "N"], [answer, "N", "N"]).accuracy == 2 / 3
