"""What a first user meets: placeholders among the labels, infinite ratios, and options from other libraries."""

import csv
import json
import math

import pandas as pd
import pytest
from reading import write

import fourfold as ff

NO_FALSE_ALARM = [1] * 30 + [0] * 30, [1] * 25 + [0] * 35


def codes(report):
    return [finding.code for finding in report.findings]


@pytest.mark.parametrize("units", ["-,-,-,%", ",-,-,(years)", "-,-,-,-"])
def test_a_row_of_units_may_have_dashes_above_the_labels(tmp_path, units):
    path = write(tmp_path, "a.csv", f"id,truth,pred,age\n{units}\n1,a,a,4\n2,b,b,5\n3,a,b,6\n")
    assert ff.confusion_matrix(data=path).to_numpy().tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize("word", ["-", "#N/A", "#REF!", "#DIV/0!"])
def test_a_placeholder_is_never_silently_a_class(tmp_path, word):
    text = write(tmp_path, "text.csv", f"truth,pred\n{word},{word}\na,a\nb,b\n")
    assert "maybe_missing" in codes(ff.evaluate(data=text))
    numbers = write(tmp_path, "numbers.csv", f"truth,pred\n{word},{word}\n1,1\nNA,0\n0,0\n")
    with pytest.raises(ff.InputError, match="may mean no label"):
        ff.evaluate(data=numbers)
    assert ff.evaluate(data=numbers, ignore=[word, "NA"]).rows == 2


def test_a_minus_beside_a_plus_is_a_class(tmp_path):
    report = ff.evaluate(data=write(tmp_path, "a.csv", "truth,pred,age\n-,-,-\n+,+,5\n-,+,6\n"))
    assert report.rows == 3 and "maybe_missing" not in codes(report)


def test_an_infinite_ratio_is_not_shown_as_undefined():
    report = ff.evaluate(*NO_FALSE_ALARM, metrics="lr_plus")
    gate = ff.check(report, "lr_plus >= 2")
    assert gate.results[0]["value"] == math.inf
    assert report.to_pandas("metrics").set_index("metric")["value"]["lr_plus"] == math.inf
    for result in (report, gate):
        assert "∞" in result.to_text()
        assert any(row.count("inf") == 2 for row in csv.reader(result.to_csv().splitlines()))
        assert "Infinity" not in json.dumps(result.to_dict())


def test_an_infinite_ratio_passes_against_its_own_counts():
    report = ff.evaluate(*NO_FALSE_ALARM)
    assert ff.check(report, "lr_plus >= 2", baseline=report).status == "pass"


@pytest.mark.parametrize("weight", [None, [1, 2, 1, 0.5]])
def test_the_other_of_two_classes_is_named(weight):
    trees = ff.evaluate(["oak", "elm", "rose", "rose"], ["oak", "rose", "rose", "elm"], weight=weight)
    merged = trees.merge({"oak": "tree", "elm": "tree"}).with_positive("tree")
    said = merged.explain(["specificity", "fpr"])
    assert 'not "tree"' not in said.to_text(width=500) and '"rose", the model' in said.to_text(width=500)
    assert "實際為「rose」" in said.to_text("zh-TW", width=500)
    assert "not {label}, the model" not in merged.to_html()
    assert 'not "oak"' in trees.explain("specificity", positive="oak").to_text(width=500)


def test_the_diagnostic_style_asks_at_once_for_a_positive_class():
    with pytest.raises(ff.InputError, match=r"Pass positive= one of 'a', 'b'\.$"):
        ff.evaluate(["a", "b"], ["a", "b"], style="diagnostic")


@pytest.mark.parametrize(
    ("option", "place"), [("average", "metric"), ("normalize", "plot"), ("digits", "save")]
)
def test_an_option_of_the_result_says_where_it_goes(option, place):
    with pytest.raises(TypeError, match=place):
        ff.evaluate([0, 1], [0, 1], **{option: 2})


def test_a_message_names_a_series_by_its_type():
    frame = pd.DataFrame({"y": [0, 1], "p": [0, 1]})
    with pytest.raises(ff.InputError, match="it is <Series>"):
        ff.evaluate(frame.y, frame.p, data=frame)


def test_a_merged_matrix_at_another_prevalence_says_so_once_and_reopens(tmp_path):
    matrix = ff.confusion_matrix(list("aabbcc"), list("abbbca")).at_prevalence({"a": 0.8})
    merged = matrix.merge({"b": "other", "c": "other"})
    merged.save(tmp_path / "merged.json")
    for result in (merged, ff.load(tmp_path / "merged.json")):
        assert str(result).count("Reweighted") == 1


def review_queue(no_label, flagged="fraud", passed="ok"):
    """Flagged rows were labelled far more often: recall is 0.97 on the labelled rows, and 0.775 on all."""
    truth = [flagged] * 450 + [passed] * 150 + [flagged] * 14 + [passed] * 636 + [no_label] * 8750
    return truth, [flagged] * 600 + [passed] * 650 + [flagged] * 300 + [passed] * 8450


@pytest.mark.filterwarnings("ignore:.*no true label")
@pytest.mark.parametrize("word", ["NA", "nan", "None", "-"])
def test_a_common_placeholder_that_is_never_predicted_is_refused_with_a_fix_that_works(word):
    truth, pred = review_queue(word)
    with pytest.raises(ff.InputError, match=f"aliases=.'{word}': None"):
        ff.evaluate(truth, pred, positive="fraud")
    with pytest.raises(ff.InputError, match="may mean no label"):
        ff.curves(truth, [float(x == "fraud") for x in pred], positive="fraud")
    report = ff.evaluate(truth, pred, positive="fraud", aliases={word: None})
    assert ff.check(report, "recall >= 0.9").status == "fail"
    estimate = ff.estimate(truth, pred, positive="fraud", ignore=word)
    assert estimate.metric("recall") == pytest.approx(0.775, abs=1e-3)
    assert ff.evaluate(truth, pred, labels=["ok", "fraud", word]).rows == 10_000
    assert ff.evaluate(truth, [*pred[:-1], word]).rows == 10_000


@pytest.mark.filterwarnings("ignore:.*no true label")
def test_every_output_of_unevenly_labelled_rows_has_the_estimate_or_a_warning():
    report = ff.evaluate(*review_queue(None), positive="fraud")
    for output in (report.explain("recall"), report.errors(), report.matrix):
        assert "not a random sample" in " ".join(str(output).split())
    assert report.to_flat()["recall/all_rows"] == pytest.approx(0.775, abs=1e-3)
    assert report.to_csv().splitlines()[1].startswith("all_rows,fraud,,10000,recall,0.77")
    even = ff.evaluate([0, 1, None, None] * 50, [0, 1, 0, 1] * 50)
    assert "random sample" not in str(even.explain()) and "recall/all_rows" not in even.to_flat()


@pytest.mark.filterwarnings("ignore:.*no true label")
def test_aliases_rename_score_columns_but_never_join_them():
    truth = ["a", "b", "c", "a"]
    score = {"a": [0.8, 0.1, 0.1, 0.3], "b": [0.1, 0.8, 0.1, 0.6], "c": [0.1, 0.1, 0.8, 0.1]}
    renamed = ff.evaluate(truth, score=score, aliases={"a": "z", "NA": None})
    assert renamed.labels == ["b", "c", "z"] and renamed.accuracy == 0.75
    for aliases in ({"a": "b"}, {"a": "z", "b": "z"}, {"a": None}):
        with pytest.raises(ff.InputError, match="joins or drops"):
            ff.evaluate(truth, score=score, aliases=aliases)


def test_multilabel_joins_a_file_of_groups_but_never_stacks_a_second_model(tmp_path):
    truth = write(tmp_path, "gold.csv", "x,y\n1,0\n0,1\n1,1\n0,0\n")
    pred = write(tmp_path, "one.csv", "x,y\n1,0\n0,1\n1,0\n0,0\n")
    other = write(tmp_path, "two.csv", "x,y\n0,0\n0,1\n1,0\n0,0\n")
    sites = write(tmp_path, "sites.csv", "site\nn\nn\ns\ns\n")
    groups = ff.multilabel(data=[sites, truth, pred], by="site").groups
    assert {name: part.metric("exact_match") for name, part in groups.items()} == {"n": 1, "s": 0.5}
    with pytest.raises(ff.InputError, match="run each model by itself"):
        ff.multilabel(["x", "y"], ["x", "y"], data=[truth, pred, other])
