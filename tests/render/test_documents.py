"""LaTeX and Word files, the diagnostic style and model cards."""

import io
import re
import shutil
import subprocess

import docx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.render.document import Table
from fourfold.render.latex import literal
from fourfold.render.paper import LINE, paper_tables

AWKWARD = [r"\input{secret}", "a_b^c~d", "50% $5 & #1", "[x]--y", '<b>"q"</b>', "naïve", "x" * 70]


def noisy(labels, rows=1500, right=0.8, seed=0):
    truth = np.random.default_rng(0).choice(labels, rows)
    rng = np.random.default_rng(seed + 1)
    return truth, np.where(rng.random(rows) < right, truth, rng.choice(labels, rows))


def results(labels):
    (truth, old), (_, new) = noisy(labels), noisy(labels, right=0.9, seed=1)
    return {
        "report": ff.evaluate(truth, old),
        "comparison": ff.compare(truth, {"old": old, "new": new}),
        "agreement": ff.agreement({"a": truth, "b": old, "c": new}),
    }


def word_rows(content):
    return [
        [cell.text for cell in row.cells]
        for table in docx.Document(io.BytesIO(content)).tables
        for row in table.rows
    ]


@pytest.fixture
def test_result():
    return ff.ConfusionMatrix([[178, 32], [13, 77]], rows="truth", labels=["well", "ill"], positive="ill")


@pytest.mark.parametrize(("program", "lang"), [("pdflatex", "en"), ("xelatex", "zh-TW")])
def test_latex_compiles_with_every_label_as_text_and_inside_the_margins(program, lang, tmp_path):
    pypdf = pytest.importorskip("pypdf")
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    labels = [*AWKWARD, *(f"class {at}" for at in range(20))]
    truth, pred = noisy(labels)
    report = ff.evaluate(
        truth, pred, by={"site_id": np.char.add("s", (np.arange(len(truth)) % 45).astype(str))}
    )
    report.save(tmp_path / "out.tex", lang=lang, title="100% & #1")
    run = subprocess.run([program, "-interaction=nonstopmode", "out.tex"], cwd=tmp_path, capture_output=True)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log
    assert "Overfull" not in log
    assert "Missing character" not in (tmp_path / "out.log").read_text(errors="replace")
    text = "".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "out.pdf").pages)
    assert "secret" in text and "s44" in text


@pytest.mark.parametrize("kind", ["report", "comparison", "agreement"])
def test_documents_name_every_class_as_it_was_written(kind):
    labels = [*AWKWARD, *(f"class {at}" for at in range(25))]
    result = results(labels)[kind]
    assert set(labels) <= {row[0] for row in word_rows(result.to_docx())}
    tex = result.to_latex()
    assert all(literal(label) in tex for label in labels)
    assert r"\input" not in tex and r"\toprule" in tex


@given(st.text())
def test_no_text_becomes_a_latex_command(text):
    ours = r"\\(text[a-z]+|dots|allowbreak)\{\}|\\[{}$&#%_]|\\otherscript |\\kern0pt|\$(\\[a-z]+|-|'|\^2)\$"
    rest = re.sub(ours, "", literal(text))
    assert not set(rest) & set("\\$&#%_^~\n")
    assert rest.count("{") == rest.count("}")


@given(st.lists(st.integers(1, 40), min_size=2, max_size=30))
def test_a_wide_table_is_split_without_losing_a_column(widths):
    row = [f"{at}".ljust(width, "x") for at, width in enumerate(widths)]
    pieces = list(paper_tables(Table(row, [row])))
    assert [cell for piece in pieces for cell in piece.rows[0][1:]] == row[1:]
    assert all(piece.rows[0][0] == row[0] and sum(piece.widths) <= LINE for piece in pieces)


def test_digits_leave_p_values_alone():
    truth, old, new = [1] * 40, [1] * 29 + [0] * 11, [1] * 40
    text = ff.compare(truth, old, new, metric=["accuracy", "recall"], method="exact").to_markdown(digits=1)
    assert "| 0.7 " in text and "| 0.00098 |" in text


def test_digits_round_tables_and_sentences_but_not_counts(worked):
    rows = word_rows(worked.encode(".docx", digits=2))
    low, high = proportion_confint(1818, 1855, method="wilson")
    assert next(row[1] for row in rows if row[0] == "accuracy") == f"0.98 ({low:.2f}–{high:.2f})"
    assert ["Total", "1713", "142", "1855"] in rows
    assert not re.search(r"0\.\d{4}", results(["a", "b", "c"])["agreement"].to_text(digits=2))


def test_the_diagnostic_style_gives_each_share_as_a_fraction_with_its_interval(test_result):
    rows = word_rows(test_result.encode(".docx", style="diagnostic"))
    assert rows[2][:2] == ["ill", "77 (TP)"]
    shares = {
        "Sensitivity": (77, 90),
        "Specificity": (178, 210),
        "Positive predictive value (PPV)": (77, 109),
    }
    for name, (part, whole) in (shares | {"Negative predictive value (NPV)": (178, 191)}).items():
        low, high = proportion_confint(part, whole, method="wilson")
        assert [name, f"{part}/{whole}", f"{part / whole:.1%} ({low:.1%} to {high:.1%})"] in rows
    assert next(row[2] for row in rows if "LR+" in row[0]).startswith(f"{77 / 90 / (32 / 210):.2f} (")


@pytest.mark.parametrize("ending", [".txt", ".md", ".html", ".tex"])
def test_every_format_takes_the_diagnostic_style(test_result, ending):
    text = test_result.encode(ending, style="diagnostic").decode()
    assert "Sensitivity" in text and "77/90" in text
    assert "敏感度" in test_result.encode(ending, "zh-TW", style="diagnostic").decode()


def test_the_table_of_figures_gains_the_diagnostic_measures(test_result):
    lines = [line.split(",") for line in test_result.encode(".csv", style="diagnostic").decode().splitlines()]
    values = {line[4]: float(line[5]) for line in lines if line[0] == "overall"}
    assert [values[name] for name in ("sensitivity", "ppv", "npv")] == [77 / 90, 77 / 109, 178 / 191]


def test_the_picture_takes_the_diagnostic_words_and_order(test_result):
    axes = test_result.report().presented(style="diagnostic").plot()
    assert (axes.get_ylabel(), axes.get_xlabel()) == ("Reference standard", "Test result")
    assert [label.get_text() for label in axes.get_yticklabels()][:2] == ["ill", "well"]


def test_the_methods_sentence_names_the_interval_in_use(test_result):
    assert "Wilson" in test_result.to_markdown(style="diagnostic")
    assert "Clopper" in test_result.report(method="exact").to_markdown(style="diagnostic")


def test_a_model_card_records_its_input_options_and_version():
    report = ff.evaluate(data="examples/spam.csv", positive="spam", level=0.9)
    page = report.to_html(title="<i>Filter</i>", notes={"Use": "<script>alert(1)</script>"})
    assert "<i>Filter" not in page and "<script>alert" not in page
    for part in ("&lt;i&gt;Filter", "spam.csv", "positive: spam", "level: 0.9", f"Fourfold {ff.__version__}"):
        assert part in page
    assert report.presented(title="T", digits=1).to_json() == report.to_json()


@pytest.mark.parametrize("options", [{"digits": -1}, {"digits": 1.5}, {"style": "clinic"}, {"titel": "x"}])
def test_a_bad_option_writes_nothing(worked, options, tmp_path):
    with pytest.raises(ff.InputError, match=next(iter(options))):
        worked.save(tmp_path / "out.tex", **options)
    assert not list(tmp_path.iterdir())
