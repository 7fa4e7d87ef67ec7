"""Answers as language models give them."""

import pandas as pd
import pytest

import fourfold as ff

CLASSES = ["spam", "not spam", "ham", "A", "B", "A+", "良性", "card_arrival"]


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ("This is spam.", "spam"),
        ("It's NOT spam!", "not spam"),
        ("**Spam**, definitely spam", "spam"),
        ("spam or ham", None),
        ("a hamster", None),
        ("The answer is (B), a good one", "B"),
        ("b", "B"),
        ("I give it an A+.", "A+"),
        ("這是良性的腫瘤", "良性"),
        ("Intent: Card arrival", "card_arrival"),
    ],
)
def test_a_sentence_is_the_one_class_that_it_names(answer, named):
    assert ff.confusion_matrix(["ham"], [answer], labels=CLASSES, match="contains").cells == {
        ("ham", named): 1
    }


def test_numbers_in_sentences():
    matrix = ff.confusion_matrix([1, 2, 2, 1], ["Option 1.", "2", "12 or 1.5", "1 or 2"], match="contains")
    assert matrix.cells == {(1, 1): 1, (2, 2): 1, (2, None): 1, (1, None): 1}


def test_the_commonest_unmatched_answers_are_listed():
    report = ff.evaluate(["a1", "b1", "b1", "b1"], ["a1", "Sorry", "Sorry", "Hm"], match="contains")
    assert report.unanswered == 3 and '"Sorry" (2), "Hm" (1)' in report.to_text(width=500)
    assert ff.evaluate(["a1", "b1"], ["a1", "Hm"], match="contains", missing="drop").left_out == {
        "no_prediction": 1
    }


def test_aliases_from_a_mapping_a_file_or_a_function(tmp_path):
    data = pd.DataFrame({"truth": [0, 1, 2], "pred": ["tie", "1", "2"]})
    (path := tmp_path / "aliases.csv").write_text("Tie,0\ndraw,0\n")
    for aliases in (
        {"Tie": 0},
        {0: ["Tie", "draw"]},
        path,
        lambda answer: 0 if answer == "tie" else int(answer),
    ):
        assert ff.confusion_matrix(data=data, aliases=aliases).accuracy == 1


def test_a_function_reads_only_the_answers():
    def last_word(answer):
        return answer.split()[1] if " " in answer else None

    assert ff.confusion_matrix(["x", "y"], ["so x", "y"], aliases=last_word).cells == {
        ("x", "x"): 1,
        ("y", None): 1,
    }


def test_example_rows_follow_the_matching():
    rows = ff.examples(["Yes", "No", "Yes"], ["well, no", "no", "yes"], cell=("Yes", "No"), match="contains")
    assert rows.rows == [{"index": 0}]


def test_a_value_that_is_both_a_label_and_a_name_is_refused():
    with pytest.raises(ff.InputError, match="ambiguous"):
        ff.confusion_matrix([0, 1, 2], [0, 1, 2], names={0: "1", 1: "2", 2: "3"}, positive="1")


def test_ignored_rows_that_were_predicted_as_a_class():
    assert "background=" in str(ff.evaluate(list("OOOPL"), list("OPPPL"), ignore="O"))
    padded = ff.evaluate([-100, -100, 0, 1], [0, 1, 0, 1], ignore=-100).to_text(width=500)
    assert "2 ignored rows were predicted as a real class." in padded and "background" not in padded


def test_a_background_is_in_every_error_and_in_no_average(tmp_path):
    report = ff.evaluate(list("OOOOPL"), list("OPPOPO"), background="O")
    assert (report.metric("micro_precision"), report.metric("macro_recall"), report.n) == (1 / 3, 0.5, 6)
    report.save(tmp_path / "saved.json")
    assert str(ff.load(tmp_path / "saved.json")) == str(report)


def test_the_longest_of_many_names_that_start_alike_is_meant():
    classes = [" ".join(["very"] * times + ["good"]) for times in range(40)]
    classes += [f"{name} indeed" for name in classes] + [f"class {at}" for at in range(300)]
    answers = [f"I would say {name.upper()}, all told." for name in classes]
    assert ff.confusion_matrix(classes, answers, match="contains").accuracy == 1


def test_each_of_many_ignored_labels_is_left_out_in_every_spelling():
    truth = [f"{spelling}{at}" for at in range(50) for spelling in ("class ", "Class_")]
    ignore = ["absent", *(f"CLASS-{at}" for at in range(2, 50))]
    assert ff.confusion_matrix(truth, truth, ignore=ignore, match="loose").n == 4
    with pytest.raises(ff.InputError, match="names 'pad;', but the truth has 'pad'"):
        ff.confusion_matrix([*truth, "pad"], [*truth, "pad"], ignore=[*ignore, "pad;"], match="loose")
