"""Reports and explanations as text, Markdown and CSV, in each language."""

import csv
import io
import re

import numpy as np
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import fourfold as ff
from fourfold.metrics import formula
from fourfold.metrics.catalogue import CATALOGUE, Query, term
from fourfold.render.locale import fill, languages, number, sentences

HOSTILE = ["<b>x</b>", "\x1b[31mred", "=cmd|' /C calc'!A0", "*a* | [b](c) $x$", "{label}", "\u202eevil"]


def slots(text):
    return set(re.findall(r"\{(\w+)", text))


@pytest.mark.parametrize("lang", [lang for lang in languages() if lang != "en"])
def test_no_translation_is_missing(lang):
    english, other = sentences("en"), sentences(lang)
    assert other.keys() == english.keys()
    for key, text in other.items():
        assert slots(text) <= slots(english[key]), key
        assert set(re.findall(r"\{(\w+)(?::.)?\}", english[key])) <= slots(text) | {"name"}, key


def test_every_metric_and_quantity_has_words():
    words = sentences("en")
    for name, entry in CATALOGUE.items():
        assert (
            f"metric.{name}.title" in words
            and f"{'scored' if entry.needs_scores else 'metric'}.{name}.says" in words
        )
        terms = [
            x for text in (entry.formula, entry.overall) if text for x in formula.names(formula.parse(text))
        ]
        plain = [
            x for x in terms if not isinstance(term(x), Query) and x not in ("TP", "FN", "FP", "TN", "beta")
        ]
        assert all(f"quantity.{x}" in words for x in plain)


def test_the_report_fits_a_screen(worked):
    text = str(worked.report())
    assert len(text.splitlines()) <= 24 and max(map(len, text.splitlines())) <= 80 and "\x1b" not in text
    for expected in (
        'Positive class: "0"',
        "Truth",
        "Predicted",
        "1684 TP",
        "0.9831 0.976–0.988",
        "baseline 0.9121",
    ):
        assert expected in text


def test_wide_characters_line_up():
    lines = str(ff.confusion_matrix(["良性腫瘤", "x", "惡性"], ["x", "x", "惡性"])).splitlines()
    assert len({cell_len(line) for line in lines[-5:]}) == 1


def test_the_explanation_of_the_worked_example(worked):
    for expected in (
        "precision = TP / (TP + FP) = 1684 / (1684 + 29) = 0.9831",
        "2 × 1684 / (2 × 1684 + 29 + 8) = 0.9891",
        "2 × precision × recall / (precision + recall)",
        'FP (false positive) = 29: truly "1", but predicted "0". A false alarm, or Type I error.',
        "Type II error",
        'If "1" is the positive class',
        "With predictions in rows",
    ):
        assert expected in worked.explain()
    chinese = worked.explain(lang="zh-TW")
    assert all(
        word in chinese
        for word in [
            "混淆矩陣",
            "準確率",
            "精確率",
            "召回率",
            "正例",
            "負例",
            "偽陽性",
            "偽陰性",
            "型一錯誤",
            "型二錯誤",
        ]
    )
    assert "<mfrac>" in chinese._repr_html_() and r"\frac{1684}{1684 + 29}" in chinese.to_markdown()
    assert "<table" in worked.report()._repr_html_()


MATRICES = [
    ff.ConfusionMatrix([[50, 8], [5, 30]], rows="truth"),
    ff.confusion_matrix(
        list("aaabbcc"), ["a", "b", None, "b", "z", "c", "c"], positive="a", labels=list("abcz")
    ),
    ff.confusion_matrix([1, 1], [1, 1]),
]


@pytest.mark.parametrize("lang", languages())
@pytest.mark.parametrize("matrix", MATRICES)
def test_any_metric_can_be_explained_and_ends_in_its_value(matrix, lang):
    for name in [
        *("f2" if x == "fbeta" else x for x, entry in CATALOGUE.items() if not entry.needs_scores),
        "macro_f1",
        "micro_npv",
        "weighted_mcc",
        "TP / (TP + 2*FN)",
    ]:
        last, value = matrix.explain(name, lang=lang).to_dict()["workings"][-1], matrix.metric(name)
        assert last["says"] and "{" not in last["says"]
        assert last["text"].endswith(
            sentences(lang)["word.undefined"] if np.isnan(value) else number(value)
        ), name


def test_what_is_put_into_a_formula_gives_its_result():
    for name in (
        "mcc",
        "kappa",
        "dor",
        "lr_minus",
        "f2",
        "macro_precision",
        "weighted_f1",
        "quadratic_kappa",
    ):
        for matrix in MATRICES[:2]:
            *_, filled, result = matrix.explain(name).to_dict()["workings"][-1]["text"].split(" = ")
            if result not in ("undefined", "∞"):
                assert formula.compute(formula.parse(filled.replace("×", "*")), None) == pytest.approx(
                    float(result), abs=6e-3
                )


def test_a_near_perfect_value_is_not_shown_as_perfect():
    assert "0.99999" in str(ff.ConfusionMatrix([[99_999, 1], [0, 1]], rows="truth").report())


def test_labels_stay_literal(tmp_path):
    report = ff.evaluate(HOSTILE * 2, HOSTILE + HOSTILE[::-1], positive=HOSTILE[0])
    for result in (report, report.explain(), report.errors(), report.explain("macro_f1")):
        assert not re.search(
            "[\x1b\u202e]", result.to_text() + result.to_markdown() + result.to_html() + result.to_json()
        )
        assert "<b>x" not in result.to_html() + result._repr_html_()
    rendered = MarkdownIt().enable("table").render(report.to_markdown())
    assert "&lt;b&gt;x&lt;/b&gt;" in rendered and "*a* | [b](c) $x$" in rendered and "<a " not in rendered
    for result in (report, report.errors()):
        result.save(tmp_path / "out.csv")
        content = (tmp_path / "out.csv").read_bytes()
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert content.startswith(b"\xef\xbb\xbf") and "'" + HOSTILE[2] in cells and HOSTILE[2] not in cells


def test_misspellings_get_a_suggestion(worked):
    with pytest.raises(ff.InputError, match="Did you mean 'sensitivity'"):
        worked.metric("sensitivty")
    with pytest.raises(ff.InputError, match="'en', 'zh-TW'"):
        worked.report(lang="fr")


def test_the_classes_that_a_threshold_merges_are_named_in_chinese():
    truth, score = ["cat", "dog", "bird", "cat"], [0.9, 0.2, 0.6, 0.4]
    made = ff.evaluate(truth, score=score, positive="cat", threshold=0.5)
    for result in (made, ff.curves(truth, score, positive="cat").at(0.5)):
        assert "not cat" in str(result)
        assert "not cat" not in result.to_text("zh-TW") + str(result.explain(lang="zh-TW"))
    assert "not cat" in ff.evaluate(["cat", "not cat"], ["cat", "cat"], positive="cat").to_text("zh-TW")


def test_a_users_own_class_not_x_stays_as_it_is_in_chinese(tmp_path):
    truth, score = ["cat", "not cat", "not cat", "cat"], [0.9, 0.2, 0.6, 0.4]
    made = ff.evaluate(truth, score=score, positive="cat")
    made.save(tmp_path / "made.json")
    given = ff.evaluate(truth, truth, score=score, positive="cat").curves.at(0.5)
    at = ff.curves(truth, score, positive="cat").at(0.3)
    for result in (made, made + made, ff.load(tmp_path / "made.json"), given, at):
        text = result.to_text("zh-TW")
        assert "not cat" in text and not re.search("非 ?cat", text)


def test_an_infinite_ratio_of_a_class_or_group_is_inf_in_tables_and_null_in_json():
    truth, pred = [0, 0, 1, 1, 2, 2] * 2, [0, 1, 1, 1, 2, 1] * 2
    report = ff.evaluate(truth, pred, by=["a"] * 6 + ["b"] * 6, metrics=["lr_plus", "lr_plus[0]"])
    assert report.to_pandas()["lr_plus"].tolist() == [np.inf, 2, np.inf]
    assert report.to_arrow("groups")["lr_plus[0]"].to_pylist() == [np.inf] * 2
    assert "class,0,,4,lr_plus,inf," in report.to_csv() and "group,a,,6,lr_plus[0],inf," in report.to_csv()
    assert report.to_dict()["classes"][0]["metrics"]["lr_plus"]["value"] is None


def test_latin_facts_are_set_off_from_chinese():
    assert fill("的{metric}明顯，{metric}。", {}, lambda _: "F1") == "的 F1 明顯，F1。"
    assert fill("的{metric}明顯", {}, lambda _: "召回率") == "的召回率明顯"
