"""A CSV file as people save it gives the result of a clean one, or a message that names the place."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reading import cells, count, notes, write

from fourfold.core import limits
from fourfold.core.errors import InputError
from fourfold.read.files import streams
from fourfold.read.memory.columns import encode
from fourfold.read.opening import open_table

pytestmark = [pytest.mark.usefixtures("any_block_size"), pytest.mark.filterwarnings("ignore:.*no true label")]

PAIRS = [("cat", "cat"), ("dog", "cat"), ("dog", "dog"), ("cat", "cat"), ("cat", "")] * 6
EXPECTED = Counter((truth, pred or None) for truth, pred in PAIRS)
ROWS = [f"{at},{truth},{pred},0.{at + 1}5" for at, (truth, pred) in enumerate(PAIRS)]
HEADER = "id,truth,pred,score"
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())

SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": "\ufeff" + CLEAN,
    "bom and quotes": "\ufeff" + QUOTED,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "quotes": QUOTED,
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": QUOTED.replace(",", " , "),
    "blank rows": CLEAN.replace("\n1", "\n\n  \n,,,\n , ,,\n,\n1") + ",,,\n" * 50,
    "blank first": "\n\n" + CLEAN,
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,,\n,,,\n" + CLEAN,
    "title with the other separator": "A, B, C and D\n" + CLEAN.replace(",", ";"),
    "export details": "Exported:,2024-01-02\nModel,v2\n# a remark\n" + CLEAN,
    "group names": ",Labels,,Model\n" + CLEAN,
    "units": f"{HEADER}\n-,,,(%)\n{BODY}",
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "fence": f"```csv\n{CLEAN}```\n",
    "savetxt header": "# " + CLEAN,
    "pandas index": CLEAN.removeprefix("id"),
    "row names": CLEAN.removeprefix("id,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on header": f"{HEADER},\n{BODY}",
    "header again": CLEAN.replace("\n12,", f"\n{HEADER}\n12,"),
    "multi-line cell": CLEAN.replace("\n7,", '\n"7\n8,x,""y"",\r\n",'),
    "single spaces": QUOTED.replace(",", " "),
    "markdown": f"{HEADER}\n---,:--,--:,---\n{BODY}".replace(",", " | "),
    "stray quotes": CLEAN.replace("\n7,", '\n7" disk,').replace("\n9,", '\n"Nine" she said,'),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("names", [("truth", "pred"), ("first", "second")])
def test_a_saved_file_reads_as_a_clean_one(tmp_path, way, names):
    text = SAVED[way].replace("truth", names[0]).replace("pred", names[1])
    counts = count(write(tmp_path, "a.csv", text), *names)
    assert (cells(counts), counts.left_out, notes(counts)) == (EXPECTED, {}, {})


@pytest.mark.parametrize("way", [way for way in SAVED if way != "single spaces"])
def test_the_header_is_found_with_no_names_to_go_by(tmp_path, way):
    text = SAVED[way].replace("truth", "first").replace("pred", "second")
    assert list(open_table(write(tmp_path, "a.csv", text)).columns)[-3:] == ["first", "second", "score"]


def test_labels_stay_as_typed(tmp_path):
    text = "truth,pred\n" + "1,1.0\n" * 300 + f"007,7\nNA,None\n1.10,1.1\n{2**64 + 1},{2**64}\n,1\n"
    counts = count(write(tmp_path, "a.csv", text))
    odd = [("007", 7), ("NA", "None"), ("1.10", "1.1"), (2**64 + 1, 2**64)]
    assert (cells(counts), counts.left_out) == ({(1, 1): 300, **dict.fromkeys(odd, 1)}, {"no_truth": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\ufeff\n,,\n", "is empty"),
        (CLEAN + "31,cat\n" + BODY, "line 32, is ragged"),
        (CLEAN + "31,cat", "line 32, is ragged"),
        (CLEAN.replace("\n20,", "\n20,x,"), "line 22, is ragged"),
        (SAVED["multi-line cell"].replace("\n20,", "\n20,x,"), "line 24, is ragged"),
        (SAVED["crlf"].replace("\n20,", "\n20,x,"), "line 22, is ragged"),
        ("truth,pred\na,b,c\n", "line 2, is ragged"),
        ("truth,pred\na,b\nc\n", "line 3, is ragged"),
        ("id,truth,pred\n" + BODY, "line 2, is ragged"),
        (CLEAN + '31,cat,cat,"0.5\n32,cat,cat,0.5\n', "line 32, opens a quote"),
        (CLEAN + '31,cat,cat,"a\n32,cat,cat,"b" c\n', "line 32, opens a quote"),
        ("truth,pred\n" + "cat,cat\ndog,dog\n" * 20 + "dog,do", "line 42, looks cut off"),
        ("truth,pred\nint,int\n" + "1,1\n0,1\n" * 10, "whether line 2 of .* is data: it holds 'int'"),
        ("truth\tpred\ndiscrete\tdiscrete\nclass\t\n" + "1\t1\n0\t1\n" * 10, "whether line 2 of"),
        ("truth,pred\nNA,NA\n" + "1,1\n0,1\n" * 10, "holds numbers and 'NA'"),
        ("truth,pred,truth\na,b,c\n", "line 1: columns 1 and 3 are both named 'truth'"),
        ("a,b\n1,2\n", "columns are 'a', 'b'. Choose with truth= and pred="),
    ],
)
def test_refusals_name_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        count(write(tmp_path, "a.csv", text))


@pytest.mark.parametrize("encoding", ["cp950", "gbk", "utf-16", "utf-16-le", "utf-32"])
def test_other_encodings_are_named_and_never_guessed(tmp_path, encoding):
    path = write(tmp_path, "a.csv", ("truth,pred\n" + "許功,許功\n" * 40).encode(encoding))
    assert cells(count(path, encoding=encoding)) == {("許功", "許功"): 40}
    with pytest.raises(InputError, match="encoding="):
        count(path)


@pytest.mark.parametrize("end", ['"', ""])
def test_quotes_in_unquoted_tsv_swallow_no_row(tmp_path, monkeypatch, end):
    header, rows = "truth\tpred\ttext\n", f'a\ta\t"so\nb\tb\tfine\na\tb\tthere{end}\n'
    assert count(write(tmp_path, "a.tsv", header + rows)).rows == 3
    monkeypatch.setattr(streams, "BLOCK", 100)
    with pytest.raises(InputError, match="line 302, opens a quote"):
        count(write(tmp_path, "a.tsv", header + "a\ta\tx\n" * 300 + rows))


@pytest.mark.parametrize(("first", "last"), [("other,1", "0,0"), ("other,other", "other,other")])
def test_a_first_row_with_a_number_or_a_recurring_word_is_data(tmp_path, first, last):
    text = f"truth,pred\n{first}\n" + "1,1\n0,1\n" * 150 + f"{last}\n"
    assert count(write(tmp_path, "a.csv", text)).rows == 302


def test_a_quote_inside_a_cell_is_a_character(tmp_path):
    assert cells(count(write(tmp_path, "a.csv", "truth,pred\n" + '5" disk,5" disk\n' * 41))) == {
        ('5" disk', '5" disk'): 41
    }


def test_a_bad_byte_is_placed(tmp_path):
    with pytest.raises(InputError, match="line 32, is not UTF-8"):
        count(write(tmp_path, "a.csv", CLEAN.encode() + b"31,caf\xe9,cat,0.5\n"))
    with pytest.raises(InputError, match="does not know 'klingon'"):
        count(tmp_path / "a.csv", encoding="klingon")


@pytest.mark.parametrize("start", ["", CLEAN, CLEAN + '"', CLEAN + '"a\n'])
def test_a_line_has_a_limit(tmp_path, monkeypatch, start):
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    monkeypatch.setattr(streams, "BLOCK", 250)
    with pytest.raises(InputError, match="longer than the limit"):
        count(write(tmp_path, "a.csv", start + "x" * 1100 + "\n"))


def test_a_bad_number_is_placed_past_blank_lines(tmp_path):
    path = write(tmp_path, "a.csv", "Title\n\n" + CLEAN.replace("\n5,", "\n\n5,").replace("0.215", "high"))
    with pytest.raises(InputError, match=r"line 25 of .*a\.csv has 'high'"):
        count(path, weight="score")


def test_saved_indexes_are_no_columns(tmp_path):
    assert open_table(write(tmp_path, "a.csv", ",Unnamed: 0,a,b\n0,0,1,0\n1,1,0,0\n")).columns == ["a", "b"]
    assert open_table(write(tmp_path, "b.csv", '"a","b"\n"1",1,0\n"2",0,0\n')).columns == ["a", "b"]


@pytest.mark.parametrize("text", ["0,1\n1,1\n0,0\n", "cat,dog\ncat,cat\ndog,dog\n", "x,1,0\ny,0,0\nz,1,1\n"])
def test_a_file_with_no_header_loses_no_row(tmp_path, text):
    assert count(write(tmp_path, "a.csv", text), "1", 1).rows == 3


CELL = st.text('ab ,;"\n\r\té貓', max_size=6)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=150)
@given(
    st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=30),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, rows, separator, quoting):
    if separator == "\t":  # with line breaks too, tabs can make a cell look like whole rows
        rows = [tuple(cell.replace("\t", " ") for cell in row) for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("truth", "pred", "text"), *rows])
    table = open_table(write(tmp_path, "a.csv", text.getvalue()))
    batches = table.slices(["truth", "pred"])
    found = [row for batch in batches for row in zip(*(encode(x).decode() for x in batch), strict=True)]
    written = [row[:2] for row in rows if "".join(row).strip()]
    assert [[*map(str.strip, row)] for row in found] == [[*map(str.strip, row)] for row in written]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=300)
@given(st.booleans(), st.text('ab01 ,;"\n\r\t{[]}:`#', max_size=80))
def test_any_text_is_read_or_refused(tmp_path, headed, text):
    try:
        rows = count(write(tmp_path, "a.csv", "truth,pred\n" * headed + text)).rows
    except InputError:
        return
    assert rows <= len(text.splitlines())


@pytest.mark.parametrize(("name", "right"), [("5_2", 311), ("5_mini", 306)])
def test_real_spreadsheet_exports(shared, monkeypatch, name, right):
    monkeypatch.undo()
    counts = count(shared / f"banking77_sheet_gpt_{name}.csv")
    assert (counts.rows, counts.amount[counts.truth == counts.pred].sum()) == (500, right)
    assert counts.left_out == {"totals": 1}


def test_a_wrapped_heading_is_found_by_its_words(tmp_path):
    path = write(tmp_path, "a.csv", '"First\nrater","Second  rater"\na,b\n')
    assert cells(count(path, "first rater", "Second rater")) == {("a", "b"): 1}


def test_a_crosstab_given_as_rows_points_to_the_option(tmp_path):
    with pytest.raises(InputError, match="rows="):
        count(write(tmp_path, "a.csv", ",cat,dog\ncat,5,1\ndog,2,7\n"))


def test_paths_from_a_generator_add_up(tmp_path):
    for name in ("a.csv", "b.csv"):
        write(tmp_path, name, CLEAN)
    assert cells(count(tmp_path.glob("*.csv"))) == EXPECTED + EXPECTED


def test_cells_from_the_csv_module_are_text():
    assert cells(count(csv.DictReader(["truth,pred", "1,1.0"]))) == {(1, 1): 1}


@pytest.mark.parametrize(
    ("name", "roles", "rows", "right"),
    [
        ("field_named_total.csv", (), 30, 20),
        ("text_starts_overall.csv", (), 41, 40),
        ("dash_grades.csv", (), 4, 2),
        ("footer_correct.csv", (), 40, 20),
        ("unused_duplicate.csv", (), 3, 2),
        ("last_line.csv", (), 21, 21),
        ("conll.txt", ("2", "3"), 6, 5),
        ("with_theme.xls", (), 3, 2),
        ("harness.jsonl", ("target", "filtered_resps"), 4, 3),
        ("inspect.json", ("target", "scores.choice.answer"), 4, 3),
    ],
)
def test_files_that_were_once_misread(faults, monkeypatch, name, roles, rows, right):
    monkeypatch.undo()
    found = cells(count(faults / name, *roles))
    assert (sum(found.values()), sum(n for (t, p), n in found.items() if t == p)) == (rows, right)


@pytest.mark.parametrize("first", ["--,--", "-,-", "---,---", "-,"])
def test_dashes_can_be_grades(tmp_path, first):
    assert count(write(tmp_path, "a.csv", f"actual,predicted\n{first}\n+,+\n-,+\n")).rows == 3


def test_a_whole_last_line_needs_no_line_end(tmp_path):
    assert count(write(tmp_path, "a.csv", "truth,pred\n" + "B-PER,B-PER\nO,O\n" * 10 + "B,B")).rows == 21


def test_a_duplicated_name_matters_only_where_it_is_read(tmp_path):
    path = write(tmp_path, "a.csv", "truth,pred,note,note\na,b,1,2\n")
    assert cells(count(path)) == {("a", "b"): 1}
    with pytest.raises(InputError, match="columns 3 and 4 are both named 'note'"):
        count(path, weight="note")


@pytest.mark.parametrize("roles", [("2", "3"), (2, 3)])
def test_conll_columns(tmp_path, roles):
    text = 'He PRP B-NP B-NP\nsaid VBD B-VP B-NP\n, , O O\n" " O O\n\nNo DT B-NP B-NP\n" " O O\n'
    expected = {("B-NP", "B-NP"): 2, ("B-VP", "B-NP"): 1, ("O", "O"): 3}
    assert cells(count(write(tmp_path, "a.txt", text), *roles)) == expected


def test_rows_of_separators_and_long_cells_among_many_rows(tmp_path):
    long = '"' + 'a ""b"",\n' * 300 + '"'
    rows = ["1,a,a", ",,", "2,,", "", f"{long},b,a", "text,truth,pred", " , ,"] * 3
    counts = count(write(tmp_path, "a.csv", "\n".join(["text,truth,pred", *rows, ""])))
    assert (cells(counts), counts.left_out) == ({("a", "a"): 3, ("b", "a"): 3}, {"no_truth": 3})
