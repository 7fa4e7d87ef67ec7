"""Entity figures against seqeval and published results, and the report built on them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import scheme as schemes
from seqeval.metrics import classification_report

import fourfold as ff

SCHEMES = {
    "IOB1": ("BI", schemes.IOB1),
    "IOB2": ("BI", schemes.IOB2),
    "IOE2": ("IE", schemes.IOE2),
    "BIOES": ("BIES", schemes.IOBES),
    "BILOU": ("BILU", schemes.BILOU),
}


def tagged(letters, sentences=300, seed=0):
    """Random tags, so every invalid transition occurs; and predictions that differ on a fifth of them."""
    random = np.random.default_rng(seed)
    tags = ["O"] * 3 + [f"{letter}-{kind}" for letter in letters for kind in ("PER", "creative-work")]
    truth = [random.choice(tags, random.integers(0, 9)).tolist() for _ in range(sentences)]
    return truth, [[x if random.random() < 0.8 else str(random.choice(tags)) for x in row] for row in truth]


def split(*sentences):
    return [sentence.split() for sentence in sentences]


def assert_as_seqeval(report, expected):
    for label, figures in expected.items():
        average, own = (label.split()[0], None) if label.endswith(" avg") else (None, label)
        for name, theirs in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score")):
            assert report.metric(name, own, average=average) == pytest.approx(figures[theirs]), (label, name)


@pytest.mark.parametrize("letters", ["BI", "IE", "BIES"])
def test_the_default_is_conlleval(letters):
    truth, pred = tagged(letters)
    assert_as_seqeval(ff.entities(truth, pred), classification_report(truth, pred, output_dict=True))


@pytest.mark.parametrize("name", SCHEMES)
def test_strict_is_seqevals_strict_mode(name):
    letters, scheme = SCHEMES[name]
    truth, pred = tagged(letters)
    expected = classification_report(truth, pred, output_dict=True, mode="strict", scheme=scheme)
    assert_as_seqeval(
        ff.entities(truth, pred, strict=True, scheme=name if name == "IOB1" else None), expected
    )
    other = ff.entities(truth, pred, scheme=name).to_dict()["strict"]
    assert other["f1"] == pytest.approx(expected["micro avg"]["f1-score"])


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("I-A I-A B-A O I-Z", "IOB1"),
        ("B-A I-A B-A O B-Z", "IOB2"),
        ("I-A E-A E-A O E-Z", "IOE2"),
        ("B-A E-A S-A O S-Z", "BIOES"),
        ("B-A L-A U-A O U-Z", "BILOU"),
        ("b_A i_A b_A O b_Z", "IOB2"),
        ("A-B A-I A-B O Z-B", "IOB2"),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_every_scheme_finds_the_same_entities(tags, scheme, strict):
    report = ff.entities(split(tags), split(tags), strict=strict)
    assert report.cells == {("A", "A"): 2, ("Z", "Z"): 1}
    assert f"read as {scheme}" in report.to_text(width=500)
    assert report.to_dict()["invalid_transitions"] == {"truth": 0, "pred": 0}


def test_tags_with_no_prefix_are_runs():
    report = ff.entities(split("LOC LOC O ORG PER", "PER"), split("LOC LOC O ORG ORG", "PER"))
    assert report.cells == {
        ("LOC", "LOC"): 1,
        ("PER", "PER"): 1,
        ("ORG", "O"): 1,
        ("PER", "O"): 1,
        ("O", "ORG"): 1,
    }
    assert ff.entities(split("x PER x"), split("x PER PER"), background="x").labels in (["PER", "x"],)


@pytest.mark.parametrize(
    ("tags", "scheme", "invalid"),
    [
        ("I-A O I-A B-A I-Z", "IOB2", 3),
        ("B-A I-A B-Z", "IOB1", 2),
        ("B-A I-Z E-Z", "BIOES", 1),
        ("B-A O E-A S-A I-A", "BIOES", 4),
    ],
)
def test_invalid_transitions_are_counted_once_each(tags, scheme, invalid):
    report = ff.entities([["O"] * len(tags.split())] * 2, split(tags, tags), scheme=scheme)
    assert report.to_dict()["invalid_transitions"] == {"truth": 0, "pred": 2 * invalid}


def test_each_kind_of_error():
    truth = split("B-A I-A", "B-A I-A I-A", "B-A I-A", "B-A O", "O O", "B-A")
    pred = split("B-Z I-Z", "B-A O B-A", "O B-Z", "O O", "O B-Z", "B-A")
    report = ff.entities(truth, pred, examples=1, tokens=["a b", "c d e", "f g", "h i", "j k", "l"])
    assert {kind: (x["fn"], x["fp"]) for kind, x in report.error_kinds.items()} == {
        "wrong_type": (1, 1),
        "wrong_boundary": (1, 2),
        "wrong_both": (1, 1),
        "missed": (1, 0),
        "spurious": (0, 1),
    }
    assert report.cells == {("A", "A"): 1, ("A", "Z"): 1, ("A", "O"): 3, ("O", "A"): 2, ("O", "Z"): 2}
    assert [(x["sentence"], x["true_text"], x["pred_text"]) for x in report.error_examples] == [
        (0, "[a b]A", "[a b]Z"),
        (1, "[c d e]A", "[c]A d [e]A"),
        (2, "[f g]A", "f [g]Z"),
        (3, "[h]A i", "h i"),
        (4, "j k", "j [k]Z"),
    ]


SPANS = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.sampled_from("AZ")), max_size=5)


@given(st.lists(st.tuples(SPANS, SPANS), min_size=1, max_size=3))
def test_nested_and_repeated_spans_count_once_each(sentences):
    truth, pred = ([[(a, a + n, kind) for a, n, kind in x[side]] for x in sentences] for side in (0, 1))
    truth.append([(0, 1, "A")]), pred.append([(0, 1, "A")])
    right = sum(min(t.count(x), p.count(x)) for t, p in zip(truth, pred, strict=True) for x in set(t))
    report, true, said = ff.entities(truth, pred), sum(map(len, truth)), sum(map(len, pred))
    assert report.metric("micro_f1") == pytest.approx(2 * right / (true + said))
    assert [sum(x[side] for x in report.error_kinds.values()) for side in ("fn", "fp")] == [
        true - right,
        said - right,
    ]


def test_wnut17_gives_its_published_figures_and_ranking(shared):
    published = {"uh_ritual": 0.4186, "spinningbytes": 0.4078, "sjtu_adapt": 0.4042, "arcada": 0.3998}
    reports = {name: ff.entities("gold", name, data=shared / "wnut17.csv") for name in published}
    assert {name: round(x.metric("micro_f1"), 4) for name, x in reports.items()} == published
    assert reports["uh_ritual"].metric("micro_precision") == 355 / 617
    own = reports["spinningbytes"]
    assert [round(own.metric(name, "person"), 4) for name in ("precision", "recall")] == [0.5926, 0.634]
    assert own.to_dict()["invalid_transitions"]["pred"] == 34
    assert round(own.to_dict()["strict"]["f1"], 4) == 0.4131


def test_parts_add_up_and_survive_saving(tmp_path):
    truth, pred = tagged("BI")
    group = ["a", "b", "c"] * 100
    whole = ff.entities(truth, pred, by=group, examples=2)
    parts = [
        ff.entities(truth[at : at + 100], pred[at : at + 100], by=group[at : at + 100])
        for at in (0, 100, 200)
    ]
    total = sum([ff.entities([["O"]], [["O"]], by=["a"]), *parts])
    assert total == whole and total.error_kinds == whole.error_kinds
    assert total.to_dict()["strict"] == whole.to_dict()["strict"]
    assert total.interval("micro_f1") == pytest.approx(whole.interval("micro_f1"), abs=0.005)
    assert whole.groups["b"].cells == ff.entities(truth[1::3], pred[1::3]).cells
    whole.save(tmp_path / "saved.json")
    assert str(ff.load(tmp_path / "saved.json")) == str(whole)
    with pytest.raises(ff.InputError, match="different settings"):
        parts[0] + ff.entities(truth, pred, by=group, strict=True)


def test_intervals_allow_for_sentences_and_documents():
    truth = [["B-A"] * 10] * 60
    pred = truth[:40] + [["O"] * 10] * 20
    widths = [
        np.ptp(ff.entities(truth, pred, cluster=x).interval("micro_recall"))
        for x in (None, np.arange(60) // 5)
    ]
    assert 0.22 < widths[0] < 0.28 < 0.45 < widths[1]  # 600 independent rows would give 0.075


def test_no_text_is_kept_unless_examples_are_asked_for():
    report = ff.entities([{"tokens": ["Secret"], "tags": ["B-A"]}], [{"tokens": ["Secret"], "tags": ["O"]}])
    assert "Secret" not in report.to_json() + report.to_html()


def test_types_can_be_joined_ignored_and_weighted():
    truth, pred = split("B-PER O B-MISC", "B-PER"), split("B-PERSON B-MISC O", "O")
    report = ff.entities(truth, pred, aliases={"PERSON": "PER"}, ignore="MISC", weight=[3, 1])
    assert report.cells == {("PER", "PER"): 3, ("PER", "O"): 1}
    assert "2 true or predicted entities" in report.to_text(width=500)


def test_accuracy_is_undefined_and_gates_work():
    report = ff.entities(*tagged("BI"))
    assert np.isnan(report.metric("accuracy"))
    assert [ff.check(report, x).status for x in ("micro_f1 >= 0.5", "recall[PER] >= 0.9")] == ["pass", "fail"]


def test_types_with_nothing_in_common_are_refused_and_the_advice_works():
    truth, pred = [["B-PER", "O", "B-LOC"]] * 10, [["B-PERSON", "O", "B-GPE"]] * 10
    with pytest.raises(ff.InputError, match="no class in common"):
        ff.entities(truth, pred)
    assert ff.entities(truth, pred, aliases={"PERSON": "PER", "GPE": "LOC"}).metric("micro_f1") == 1
    assert ff.entities(truth, pred, labels=["PER", "LOC", "PERSON", "GPE"]).metric("micro_f1") == 0
    assert ff.entities(truth[:2], pred[:2]).metric("micro_f1") == 0
