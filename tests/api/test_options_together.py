"""Options that meet, each against the same data given in a plainer way."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import fourfold as ff
from fourfold.core import keys

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label")

CLUSTER, SIDES = keys.CLUSTER, (keys.TRUTH, keys.PRED)
TRUTH = np.array(["cat"] * 4500 + ["dog"] * 5000 + ["cat"] * 500 + ["other"] * 4500 + ["cat"] * 500, object)
PRED = np.repeat(np.array(["cat", "dog", "other"], object), 5000)


def one_in(steps):
    return np.where(np.arange(len(TRUTH)) % steps == 0, TRUTH, None)


@pytest.mark.parametrize("steps", [10, np.repeat([2, 10, 20], 5000)])
def test_ignored_rows_count_as_labelled(steps):
    some, whole = one_in(steps), ff.evaluate(TRUTH, PRED, ignore="other")
    report = ff.evaluate(some, PRED, ignore="other")
    assert ("labelled_unevenly" in [x.code for x in report.findings]) == bool(np.ndim(steps))
    assert ff.check(report, "accuracy >= 0.8").status == "pass"
    estimate = ff.estimate(some, PRED, ignore="other")
    for name in ("accuracy", "recall[cat]", "macro_f1"):
        assert estimate.metric(name) == pytest.approx(whole.metric(name))
    new = np.where(PRED == "other", "cat", PRED)
    assert ff.compare(some, PRED, new, ignore="other").difference == pytest.approx(500 / 10_500)
    at_half = [ff.evaluate(x, PRED, ignore="other", prevalence={"dog": 0.2}).to_flat() for x in (some, TRUTH)]
    assert at_half[0].get("accuracy/all_rows", at_half[0]["accuracy"]) == pytest.approx(
        at_half[1]["accuracy"]
    )


def test_an_estimate_keeps_its_ignored_rows_when_saved_or_added(tmp_path):
    some = one_in(10)
    whole = ff.estimate(some, PRED, ignore="other")
    whole.save(tmp_path / "estimate.json")
    assert str(ff.load(tmp_path / "estimate.json")) == str(whole)
    first, second = (ff.estimate(some[x::3], PRED[x::3], ignore="other") for x in (0, 1))
    both = first + second + ff.estimate(some[2::3], PRED[2::3], ignore="other")
    assert both.interval("accuracy") == pytest.approx(whole.interval("accuracy"))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 5))
def test_batches_of_masks_with_equal_truths_stay_apart(seed, size):
    random = np.random.default_rng(seed)
    truth = np.array([[[0, 0], [0, 0]], [[1, 1], [0, 0]]])[np.append(1, random.integers(2, size=19))]
    preds = truth ^ (random.random((2, 20, 2, 2)) < 0.2)
    batched = [
        sum(ff.masks(truth[x : x + size], pred[x : x + size]) for x in range(0, 20, size)) for pred in preds
    ]
    whole = [ff.masks(truth, pred) for pred in preds]
    assert batched[0].overlap[1]["images"] == whole[0].overlap[1]["images"]
    assert batched[0].overlap[1]["image_iou"] == pytest.approx(whole[0].overlap[1]["image_iou"])
    assert paired_errors(*batched) == paired_errors(*whole)


def paired_errors(*reports):
    """Both models' wrong pixels in each image, as a comparison pairs them."""
    tables = [report.counts.clusters for report in reports]
    assert np.array_equal(*(table.columns[CLUSTER].values for table in tables))
    wrong = (np.bincount(x.codes(CLUSTER), x.mass.rows * np.not_equal(*map(x.codes, SIDES))) for x in tables)
    return sorted(zip(*wrong, strict=True))


def test_aliases_and_ignore_take_display_names():
    names = {0: "sky", 1: "car", 2: "bus"}
    assert ff.evaluate([0, 1, 2, 2], [0, 2, 1, 2], names=names, aliases={"bus": "car"}).accuracy == 1
    assert ff.evaluate([0, 1], ["sky", "auto"], names=names, aliases={"sky": 0, "auto": "car"}).accuracy == 1
    assert ff.masks([[0, 1], [2, 2]], [[0, 2], [1, 2]], names=names, aliases={"bus": "car"}).accuracy == 1
    box = {"boxes": [[0, 0, 9, 9], [20, 20, 30, 30]]}
    sides = [box | {"labels": [0, 1]}], [box | {"labels": [0, 2]}]
    assert ff.boxes(*sides, names=names, aliases={"bus": "car"}).metric("micro_f1") == 1
    assert ff.boxes(*sides, names=names, ignore="Sky").metric("micro_f1") == 0
    tags = [["B-PER", "O", "B-LOC"]] * 20
    assert ff.entities(tags, tags, names={"PER": "Person"}, ignore="Person").n == 20


def test_types_of_entity_are_matched_across_spellings():
    truth, pred = [["B-PER", "O", "B-LOC"]] * 3, [["B-per", "O", "B-Loc"]] * 3
    assert ff.entities(truth, pred).metric("micro_f1") == 1
    assert ff.entities(truth, pred, match="exact").metric("micro_f1") == 0


def test_an_image_of_weight_zero_is_a_deleted_one():
    truth, pred = np.array([[[0, 1], [1, 2]]] * 3), np.array([[[0, 1], [2, 2]]] * 3)
    assert ff.masks(truth, pred, weight=[1, 1, 0]).overlap == ff.masks(truth[:2], pred[:2]).overlap
    images = [{"boxes": [[0, 0, 9, 9]], "labels": [x], "scores": [0.9]} for x in ("cat", "dog")]
    for threshold in (None, "best"):
        assert ff.boxes(images, images, weight=[1, 0], threshold=threshold).cells == {("cat", "cat"): 1}
    with pytest.raises(ff.InputError, match="use ignore="):
        ff.masks(truth, pred, aliases={2: None})


def test_multilabel_aliases_rename_and_join_columns():
    truth, pred = {"a": [1, 0], "b": [0, 1], "c": [0, 1]}, {"a": [1, 0], "b": [0, 1], "c": [1, 1]}
    renamed = ff.multilabel(truth, pred, aliases={"a": "z"})
    assert renamed.labels == ["z", "b", "c"] and renamed.hamming_loss == pytest.approx(1 / 6)
    arrays = [np.transpose(list(side.values())) for side in (truth, pred)]
    for sides in ((truth, pred), arrays, map(csr_array, arrays)):
        joined = ff.multilabel(*sides, labels=["a", "b", "c"], aliases={"c": "b"})
        assert joined.labels == ["a", "b"] and joined.hamming_loss == 1 / 4
    score = {"a": [0.9, 0.1], "b": [0.1, 0.9], "third": [0.3, 0.9]}
    options = {"aliases": {"third": "c"}, "names": {"a": "first"}}
    assert (
        ff.multilabel(
            truth, score=score, threshold={"first": 0.5, "b": 0.5, "c": 0.2}, **options
        ).hamming_loss
        == 1 / 6
    )


def test_slices_leave_out_dropped_answers_that_name_no_class():
    truth, pred = ["a", "b"] * 200, ["a", "b", "b", "sorry"] * 100
    found = ff.slices(truth, pred, {"x": np.arange(400) % 4}, match="contains", missing="drop")
    assert (found[0].rows, found[0].value) == (100, 0)


@pytest.mark.parametrize("first", [0, 1])
def test_an_alias_of_a_score_column_overrules_its_number(first):
    truth, score = [0, 1, 2, 2], np.eye(3)[[0, 1, 2, 2]]
    aliases = {f"LABEL_{first + at}": label for at, label in enumerate([2, 0, 1])}
    columns = {name: score[:, label] for name, label in aliases.items()}
    assert ff.evaluate(truth, score=columns, aliases=aliases).accuracy == 1
    tags = {label: score[:, label].astype(int) for label in range(3)}
    assert ff.multilabel(tags, score=columns, aliases=aliases).metric("micro_f1") == 1


def test_names_of_classes_that_aliases_replace():
    aliases = {"cat": "animal", "dog": "animal", "car": "vehicle"}
    names = {0: "cat", 1: "dog", 2: "car"}
    matrix = ff.confusion_matrix([0, 1, 2, 2], [1, 0, 2, 0], names=names, aliases=aliases)
    assert list(matrix.labels) == ["animal", "vehicle"] and matrix.accuracy == 0.75


@pytest.mark.parametrize("word", ["none", "N/A"])
@pytest.mark.parametrize("predicted", [True, False])
def test_an_ignored_class_that_looks_like_no_label(word, predicted):
    some = one_in(np.repeat([2, 10, 20], 5000))
    pred = np.where(PRED == "other", word, PRED) if predicted else PRED
    truth = np.where(some == "other", word, some)
    with pytest.raises(ff.InputError, match="may be a class or may mean no label"):
        ff.estimate(truth, pred, ignore=word)
    found = ff.estimate(truth, pred, ignore=word, labels=["cat", "dog", word])
    assert found.metric("accuracy") == pytest.approx(
        ff.estimate(some, PRED, ignore="other").metric("accuracy")
    )


def test_one_score_against_the_rest_has_no_background():
    truth, score = list("abcabc"), [0.9, 0.2, 0.1, 0.4, 0.7, 0.3]
    report = ff.evaluate(truth, score=score, positive="a", background="b")
    assert report.metric("macro_f1") == ff.evaluate(truth, score=score, positive="a").metric("macro_f1")
    assert "not a" in str(report)
    assert ff.curves(truth, score, positive="a", background="b").best(maximize="f1").threshold == 0.4


def test_merging_makes_no_class_the_background_unasked():
    matrix = ff.confusion_matrix(list("abcabc"), list("abccba"), background="c")
    assert matrix.merge({"b": "c"}).metric("macro_recall") == 0.5
    with pytest.raises(ff.InputError, match="'a' part of the background"):
        matrix.merge({"c": "a"})
    with pytest.raises(ff.InputError, match="ignore="):
        ff.entities([["B-PER", "B-LOC"]], [["B-PER", "B-LOC"]]).merge({"LOC": "O"})


def test_batches_of_entities_join_their_spellings():
    truth, pred = (
        [["B-PER", "O"], ["B-PER", "O"], ["B-LOC", "O"]],
        [["B-PER", "O"], ["O", "O"], ["O", "B-per"]],
    )
    whole = ff.entities(truth, pred)
    parts = sum(ff.entities([true], [said]) for true, said in zip(truth, pred, strict=True))
    assert parts.labels == whole.labels
    assert parts.metric("precision", "PER") == whole.metric("precision", "PER") == 0.5
    with pytest.raises(ff.InputError, match="looks like 'O'"):
        ff.entities([["PER", "o"]], [["PER", "o"]])
    odd = ff.entities([["B-o", "O"]], [["B-o", "O"]], match="exact")
    assert (odd + whole).metric("recall", "o") == 1


def test_types_are_joined_before_entities_are_cut():
    truth = [["B-PER", "I-PER", "O"]]
    assert ff.entities(truth, [["B-PER", "I-Per", "O"]]).metric("micro_f1") == 1
    assert ff.entities(truth, [["B-PER", "I-PERSON", "O"]], aliases={"PERSON": "PER"}).metric("micro_f1") == 1
    plain = [["CITY", "STATE", "O"]]
    assert ff.entities(plain, plain, aliases={"LOC": ["CITY", "STATE"]}).metric("tp", "LOC") == 2


def test_an_entity_type_that_looks_like_no_label():
    report = ff.entities([["B-NA", "B-PER"]] * 40, [["O", "B-PER"]] * 40)
    assert report.metric("micro_recall") == 0.5


@given(
    st.lists(st.tuples(*[st.lists(st.integers(0, 1), min_size=2, max_size=2)] * 2), min_size=2, max_size=5)
)
@settings(derandomize=True, max_examples=40, deadline=None)
def test_batches_of_black_and_white_masks_add_up(pairs):
    truth, pred = (np.array(side, np.uint8)[:, None].repeat(2, 1) for side in zip(*pairs, strict=True))
    whole = ff.masks(list(truth * 255), list(pred))
    parts = sum(ff.masks([true * 255], [said]) for true, said in zip(truth, pred, strict=True))
    assert parts.matrix == whole.matrix


@pytest.mark.parametrize("tiny", [1e-30, 1e-200])
@pytest.mark.parametrize("answer", [3, 0])
def test_a_tiny_weight_counts_for_nothing(tiny, answer):
    truth, pred = [3, 3, *[0, 1, 2] * 20], [answer, 3, *[0, 1, 2] * 16, *[1, 2, 0] * 4]
    found, near = (
        ff.confusion_matrix(truth, pred, weight=[x] + [1] * 61).interval("macro_recall") for x in (tiny, 1e-5)
    )
    assert found == pytest.approx(near, abs=0.02)


def test_a_word_for_no_label_is_read_so_or_refused():
    some = one_in(np.repeat([2, 10, 20], 5000))
    marked = np.where(some == None, "NA", some)  # noqa: E711
    assert ff.estimate(marked, PRED, ignore="NA").metric("accuracy") == ff.estimate(some, PRED).metric(
        "accuracy"
    )
    with pytest.raises(ff.InputError, match="'NA': None"):
        ff.estimate(marked, [*PRED[:-1], "NA"], ignore="NA")


def test_aliases_that_shift_numbered_classes():
    aliases, names = {1: 0, 2: 1}, {0: "healthy", 1: "sick"}
    assert (
        ff.confusion_matrix([1, 2, 2], [1, 2, 1], aliases=aliases, names=names, positive="sick").recall == 0.5
    )
    for columns in (("p_0", "p_1"), ("p_1", "p_2")):
        score = dict(zip(columns, ([0.9, 0.1, 0.2], [0.1, 0.9, 0.8]), strict=True))
        assert ff.evaluate([1, 2, 2], score=score, aliases=aliases).accuracy == 1


def test_boxes_whose_named_classes_are_all_aliased():
    truth, pred = ([{"boxes": [[0, 0, 9, 9]], "labels": [label]}] for label in (0, 1))
    options = {"names": {0: "cat", 1: "dog"}, "aliases": {"animal": ["cat", "dog"]}, "box_format": "xyxy"}
    assert ff.boxes(truth, pred, **options).metric("recall", "animal") == 1


def test_a_parent_may_be_the_name_of_a_class():
    names = {0: "car", 1: "cat", 2: "kitten"}
    matrix = ff.confusion_matrix([0, 1, 2, 1], [0, 1, 1, 2], names=names)
    assert matrix.merge({"kitten": "cat"}) == matrix.merge({2: 1})
    matrix = ff.confusion_matrix([0, 1, 2], [0, 1, 1], names=names, background=0)
    assert matrix.merge({"car": "car", "cat": "cat", "kitten": "car"}).metric("macro_recall") == 1


def test_each_side_keeps_its_own_boundaries_under_aliases():
    found = ff.entities([["I-CITY", "I-STATE"]], [["B-CITY", "B-STATE"]], aliases={"LOC": ["CITY", "STATE"]})
    assert found.metric("tp", "LOC") == 2
    assert ff.entities([["PER", "O"]], [["PER", "o"]], aliases={"o": "O"}).metric("micro_f1") == 1


def test_a_baseline_made_with_other_options_is_refused():
    plain = ff.evaluate(TRUTH, PRED)
    for other in (
        ff.evaluate(TRUTH, PRED, background="other"),
        plain.report(prevalence={"cat": 0.1, "dog": 0.1, "other": 0.8}),
        plain.merge({"pet": ["cat", "dog"], "rest": ["other"]}),
    ):
        for now, before in ((plain, other), (other, plain)):
            with pytest.raises(ff.InputError, match="same options"):
                ff.check(now, baseline=before)
