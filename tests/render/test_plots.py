import io
import itertools
import subprocess
import sys

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image
from rich.cells import cell_len

import fourfold as ff
from fourfold.render.locale import Locale
from fourfold.render.plots import fonts
from fourfold.render.plots.canvas import picture
from fourfold.render.plots.intervals import interval_plot
from fourfold.render.plots.style import PICTURE_ENDINGS
from fourfold.render.wrapping import shorten_all, wrap

# Matplotlib 3.9 calls pyparsing by names that it has deprecated.
# Spark leaves sockets to the garbage collector, which may come to them during any later test.
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore:.* deprecated", "ignore:unclosed <socket:ResourceWarning"
)

DISEASES = [
    "良性腫瘤",
    "惡性腫瘤",
    "肺炎",
    "慢性阻塞性肺病",
    "氣胸",
    "心臟肥大",
    "肋膜積水",
    "肺結核",
    "正常",
]


@pytest.fixture(autouse=True)
def no_open_figures():
    plt.close("all")
    yield
    plt.close("all")


@pytest.fixture
def chinese_font():
    default = font_manager.findfont(font_manager.FontProperties())
    if fonts._fonts_for(default, frozenset("良混"))[2]:
        pytest.skip("no Chinese font is installed (Debian: fonts-noto-cjk)")


def matrix_of(labels, right=120):
    return ff.ConfusionMatrix(np.eye(len(labels), dtype=int) * right + 3, rows="truth", labels=labels)


def scored(separation=1, **options):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=300)
    return ff.evaluate(truth, score=1 / (1 + np.exp(-random.normal(separation * (2 * truth - 1)))), **options)


def texts(*axes):
    found = [
        text
        for ax in axes
        for text in (
            *ax.texts,
            *ax.get_xticklabels(),
            *ax.get_yticklabels(),
            ax.title,
            ax.xaxis.label,
            ax.yaxis.label,
        )
    ]
    return [text for text in found if text.get_text()]


def words(artists):
    return [text.get_text() for text in artists]


def assert_tidy(*axes):
    """Nothing is cut off, and no upright text lies over another."""
    axes[0].figure.canvas.draw()
    boxes = [(text.get_window_extent(), text) for text in texts(*axes)]
    frame = axes[0].figure.bbox.padded(1)
    assert not [text for box, text in boxes if not (frame.contains(*box.min) and frame.contains(*box.max))]
    upright = [(box.padded(-1), text) for box, text in boxes if text.get_rotation() % 90 == 0]
    assert not [(a[1], b[1]) for a, b in itertools.combinations(upright, 2) if a[0].overlaps(b[0])]


def test_the_worked_example(worked):
    before = dict(matplotlib.rcParams), len(font_manager.fontManager.ttflist)
    ax = worked.plot()
    expected = {"1684", "99.5%", "TP", "FN", "FP", "TN", "1692", "1855", "True class", "Predicted class"}
    assert expected <= set(words(texts(ax)))
    assert_tidy(ax)
    assert before == (dict(matplotlib.rcParams), len(font_manager.fontManager.ttflist))


def test_pyplot_holds_the_picture(worked):
    ax = worked.plot()
    assert plt.gca() is ax and plt.title("$F_1$") is ax.title and ax.title.get_parse_math()
    plt.tight_layout()
    plt.savefig(buffer := io.BytesIO())
    assert np.asarray(Image.open(buffer).convert("L")).mean() < 230
    assert worked.plot().figure is not ax.figure and len(plt.get_fignums()) == 2


def test_an_empty_figure_keeps_its_size_and_title(worked):
    figure = plt.figure(figsize=(7, 3))
    plt.title("Mine")
    ax = worked.plot()
    assert figure.axes == [ax] and tuple(figure.get_size_inches()) == (7, 3) and ax.get_title() == "Mine"
    assert_tidy(ax)


@pytest.mark.parametrize(("shape", "size"), [((1, 2), None), ((1, 2), (10, 4)), ((2, 2), (8, 7))])
def test_subplots_do_not_overlap(worked, shape, size):
    figure = plt.figure(figsize=size)
    for at, matrix in zip(
        range(np.prod(shape)), itertools.cycle([worked, matrix_of(["setosa", "versicolor", "virginica"])])
    ):
        assert plt.subplot(*shape, at + 1) is matrix.plot()
    assert_tidy(*figure.axes)
    boxes = [ax.get_tightbbox() for ax in figure.axes]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_saving_never_imports_pyplot(tmp_path):
    program = (
        "import sys, fourfold as ff, fourfold.render.plots.style\n"
        "assert 'matplotlib' not in sys.modules\n"
        "ff.confusion_matrix([0, 1], [1, 1]).save('matrix.png')\n"
        "ff.multilabel([[0, 1], [1, 1]], [[0, 1], [1, 0]]).save('labels.png')\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_notebook_shows_one_picture_for_each_call(monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.delenv("MPLBACKEND")
    pictures = {
        "import fourfold as ff\nlabels = ff.multilabel([[0, 1], [1, 1]], [[0, 1], [1, 0]])\nlabels.plot()": 1,
        "cm = ff.confusion_matrix([0, 1], [1, 1])\ncm.plot()": 1,
        "for _ in range(2):\n    cm.plot()\nlabels.plot();": 3,
        "import matplotlib.pyplot as plt\nplt.figure(figsize=(4, 4))\ncm.plot()\nplt.title('A')\nplt.show()": 1,
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in pictures])
    nbclient.NotebookClient(notebook, timeout=120).execute()
    shown = [sum("image/png" in output.get("data", ()) for output in cell.outputs) for cell in notebook.cells]
    assert shown == list(pictures.values())


def test_swapping_the_axes_moves_the_cells(worked):
    for rows, place, title in (("truth", (0, 1), "True class"), ("pred", (1, 0), "Predicted class")):
        ax = worked.plot(rows=rows, normalize="pred")
        at = {text.get_text(): tuple(np.round(text.get_position())) for text in ax.texts}
        assert at["29"] == at["FP"] == at["1.7%"] == place and ax.get_ylabel() == title


def test_totals_get_less_room_than_cells(worked):
    corners = worked.plot().collections[0].get_coordinates()
    for sides in (np.diff(corners[0, :, 0]), np.diff(corners[:, 0, 1])):
        assert sides[2] <= sides[0] / 2


def test_the_uncounted_background_cell_is_blank(monkeypatch):
    monkeypatch.setattr("fourfold.core.counts.Counts.counts_negatives", False)
    table = [[8, 1, 1], [0, 6, 2], [3, 4, 0]]
    ax = ff.ConfusionMatrix(table, rows="truth", labels=["cat", "dog", "none"], background="none").plot()
    in_its_row = [text.get_text() for text in ax.texts[:-1] if round(text.get_position()[1]) == 2]
    assert in_its_row == ["3", "—", "4", "—"] and "25" not in words(ax.texts)
    assert list(ax.collections[0].get_array()[2, 2]) == [1, 1, 1]


def test_cmap_colours_each_cell_by_its_share(worked):
    colours = worked.plot(cmap="Greens").collections[0].get_array()
    np.testing.assert_allclose(colours[1, 0], matplotlib.colormaps["Greens"](29 / 163)[:3])


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"figsise": (4, 4)}, "Did you mean 'figsize'"),
        ({"cmap": "Bleus"}, "Did you mean 'Blues'"),
        ({"figsize": 5}, "figsize= takes"),
        ({"dpi": float("nan")}, "dpi= takes"),
        ({"ax": [1, 2]}, "ax= takes one"),
    ],
)
def test_a_bad_option_is_refused_before_a_figure_opens(worked, style, message):
    with pytest.raises(ff.InputError, match=message):
        worked.plot(**style)
    assert not plt.get_fignums()


@pytest.mark.parametrize("own_axes", [False, True])
@pytest.mark.parametrize("k", [2, 4, 12])
def test_long_labels_and_large_counts_fit(k, own_axes):
    matrix = matrix_of([f"$x^{at:02}$ abcdefghijklmnopqr" for at in range(k)], 1_234_567)
    given = plt.subplots()[1] if own_axes else None
    ax = matrix.plot(given)
    assert given in (None, ax) and "1,234,570" in words(ax.texts)
    assert not any(text.get_parse_math() for text in texts(ax) if "$" in text.get_text())
    assert_tidy(ax)


def test_similar_long_names_stay_distinct():
    ax = matrix_of([f"{'card_payment_' * 4}{x}{'_not_recognised' * 4}" for x in ("fee", "pin", "atm")]).plot()
    for ticks in (ax.get_xticklabels(), ax.get_yticklabels()):
        assert all(x in name for x, name in zip(("fee", "pin", "atm"), words(ticks), strict=False))


@given(st.lists(st.text("ab_良", min_size=1, max_size=40), unique=True, max_size=12), st.integers(8, 30))
def test_shortened_names_fit_and_differ(names, width):
    short = shorten_all(names, width)
    assert len(set(short)) == len(names) and all(cell_len(name) <= width for name in short)


@given(st.text("ab _-良。", max_size=60), st.integers(2, 20))
def test_wrapping_keeps_every_character(text, width):
    lines = wrap(text, width).split("\n")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") and max(map(cell_len, lines)) <= width


@pytest.mark.parametrize("view", ["auto", "confused", "errors"])
def test_ordered_grades_keep_their_order(view):
    grades = [f"grade {at}" for at in range(20, 0, -1)]
    table = np.eye(20, dtype=int) * 9 + np.eye(20, k=7, dtype=int) * np.arange(20)
    shown = words(ff.ConfusionMatrix(table, rows="truth", labels=grades).plot(view=view).get_yticklabels())
    shown = [name for name in shown if name != "Total"]
    assert len(shown) > 10 and shown == [grade for grade in grades if grade in shown]


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.parametrize("figsize", [None, (5, 5)])
def test_chinese_names_are_upright(figsize):
    ax = matrix_of(DISEASES).plot(lang="zh-TW", figsize=figsize, normalize=None)
    assert ax.get_title() == "混淆矩陣" and not any(text.get_rotation() for text in ax.get_xticklabels())
    assert [name.replace("\n", "") for name in words(ax.get_xticklabels())] == [*DISEASES, "合計"]
    assert_tidy(ax)  # Matplotlib also warns of any glyph that it lacks


@pytest.mark.usefixtures("chinese_font")
def test_a_pdf_embeds_truetype_fonts():
    pypdf = pytest.importorskip("pypdf")
    first, second = (
        picture(lambda: matrix_of(["良性腫瘤", "B 型"]).plot(lang="zh-TW"), ".pdf") for _ in "ab"
    )
    page = pypdf.PdfReader(io.BytesIO(first)).pages[0]
    assert first == second and "良性腫瘤" in page.extract_text()
    for font in page["/Resources"]["/Font"].values():
        assert font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"].get_data()[:4] == b"\0\1\0\0"


def test_with_no_font_the_install_command_is_given(monkeypatch):
    plain = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", plain)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    monkeypatch.setattr(fonts, "_fonts_for", fonts._fonts_for.__wrapped__)
    with pytest.warns(UserWarning, match="(?i)install"):
        ax = ff.confusion_matrix(["良", "b"], ["b", "b"]).plot(lang="zh-TW")
    ax.figure.canvas.draw()
    assert "[U+826F]" in words(texts(ax))


@pytest.mark.parametrize("ending", PICTURE_ENDINGS)
def test_files_are_the_same_on_every_run(worked, ending):
    first, second = (picture(worked.plot, ending) for _ in "ab")
    start = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF"}.get(ending, b"II*")
    assert first == second and first.startswith(start) and not plt.get_fignums()


@pytest.mark.parametrize(("ending", "mode"), [(".png", "RGBA"), (".tiff", "RGB")])
def test_a_file_has_the_size_and_resolution_asked_for(worked, ending, mode):
    image = Image.open(io.BytesIO(picture(lambda: worked.plot(figsize=(3.5, 3), dpi=300), ending)))
    assert (image.size, round(image.info["dpi"][0]), image.mode) == ((1050, 900), 300, mode)
    with pytest.raises(ff.InputError, match="pixels"):
        picture(lambda: worked.plot(figsize=(50, 50), dpi=1200), ending)


def test_many_classes_show_the_confused_ones():
    truth = np.arange(1000).repeat(10)
    matrix = ff.confusion_matrix(truth, np.where(truth == 417, 902, truth))
    assert {"417", "902"} <= set(words(matrix.plot().get_yticklabels()))
    assert any("417 → 902" in text for text in words(matrix.plot(view="errors").texts))


def test_curves_share_an_axes():
    ax = None
    for separation, name in enumerate(["_tree", "$x$", "forest"], 1):
        ax = scored(separation / 2).curves.plot("roc", ax, name=name)
    assert [text.partition(":")[0] for text in words(ax.get_legend().get_texts())] == [
        "_tree",
        "$x$",
        "forest",
        "guessing",
    ]
    assert len({line.get_color() for line in ax.lines}) == len(ax.lines) == 4


def test_a_later_curve_does_not_cut_off_an_earlier_one():
    ax = ff.evaluate([0, 0, 1, 1], score=[-9, 2, 1, 9], threshold=0).curves.plot("f1")
    scored().curves.plot("f1", ax)
    assert ax.get_xlim()[0] <= -9 and ax.get_xlim()[1] >= 9


def test_a_chart_of_some_classes_says_so():
    scores = np.random.default_rng(0).dirichlet(np.ones(10), 200)
    curves = ff.evaluate(np.arange(200) % 10, score=scores).curves
    assert "6 of 10" in curves.plot().get_title() and curves.plot(label=3).get_title() == "ROC curve"


def test_values_with_intervals():
    ax = interval_plot(
        [("a", 0.5, 0.4, 0.6), ("b", np.nan, np.nan, np.nan)], "Slices", Locale(), reference=0.9
    )
    assert [list(line.get_xdata()) for line in ax.lines] == [[0.4, 0.6], [0.5], [0.9, 0.9]]
    assert (ax.get_title(), words(ax.get_yticklabels()), words(ax.texts)) == ("Slices", ["a", "b"], ["—"])
    assert ax.get_xlim()[1] >= 0.9


def test_other_pictures():
    report = scored(by=np.arange(300) % 3)
    np.testing.assert_allclose(report.plot(view="roc").lines[0].get_data(), report.curves.curve("roc")[:2])
    for kind in ("pr", "det", "gain", "lift", "reliability", "f1"):
        assert_tidy(report.curves.plot(kind))
    assert len(report.plot(view="groups").get_yticklabels()) == 3
    truth, one, other = np.random.default_rng(0).integers(2, size=(3, 50, 5))
    assert len(ff.compare(truth[:, 0], one[:, 0], other[:, 0]).plot().get_yticklabels()) == 2
    assert_tidy(*(panels := ff.multilabel(truth, one).plot().axes))
    assert len(panels) == 5 and len(plt.get_fignums()) == 10
