"""Every way to give the same three sentences gives the same counts; what is unclear is refused with its place."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff

WORDS = [["Ann", "Lee", "saw", "Rome"], ["#", "1", '"'], ["Total", "Oslo"]]
TRUTH = [["B-PER", "I-PER", "O", "B-LOC"], ["O", "O", "O"], ["B-ORG", "B-LOC"]]
PRED = [["B-PER", "O", "O", "B-LOC"], ["O", "B-LOC", "O"], ["B-PER", "B-LOC"]]
CELLS = {("LOC", "LOC"): 2, ("ORG", "PER"): 1, ("PER", "O"): 1, ("O", "PER"): 1, ("O", "LOC"): 1}
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "B-ORG"]
TEXTS = [" ".join(words) for words in WORDS]
SPANS = (
    [[(0, 7, "PER"), (12, 16, "LOC")], [], [(0, 5, "ORG"), (6, 10, "LOC")]],
    [[(0, 3, "PER"), (12, 16, "LOC")], [(2, 3, "LOC")], [(0, 5, "PER"), (6, 10, "LOC")]],
)
BY_TOKEN = pd.DataFrame(
    [
        (at, *row)
        for at, own in enumerate(zip(WORDS, TRUTH, PRED, strict=True))
        for row in zip(*own, strict=True)
    ],
    columns=["sentence_id", "word", "gold", "pred"],
)
BY_SENTENCE = {"tokens": WORDS, "labels": TRUTH, "predictions": PRED}


def conll(*sides, gap=" ", end="\n", top=""):
    sentences = (zip(*own, strict=True) for own in zip(*sides, strict=True))
    return top + end.join("".join(gap.join(row) + end for row in rows) for rows in sentences)


def padded(side, pad):
    return np.array([[pad, *map(TAGS.index, row)] + [pad] * (4 - len(row)) for row in side])


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        pd.Series,
        pl.Series,
        pa.array,
        lambda x: list(map(np.array, x)),
        lambda x: list(map(" ".join, x)),
    ],
)
def test_lists_of_tags(container):
    assert ff.entities(container(TRUTH), container(PRED)).cells == CELLS


@pytest.mark.parametrize(
    "names", [TAGS, {str(at): x for at, x in enumerate(TAGS)}, {x: at for at, x in enumerate(TAGS)}]
)
@pytest.mark.parametrize("container", [np.array, np.ndarray.tolist, list])
def test_padded_ids(names, container):
    report = ff.entities(container(padded(TRUTH, -100)), container(padded(PRED, 2)), names=names, ignore=-100)
    assert report.cells == CELLS and "6 tokens with an ignored tag" in report.to_text(width=500)


def test_parts_of_words_do_not_split_an_entity():
    assert ff.entities([[1, -100, 2]], [[1, 0, 2]], names=TAGS, ignore=-100).cells == {("PER", "PER"): 1}


@pytest.mark.parametrize(
    "table",
    [
        BY_TOKEN,
        BY_TOKEN.to_dict("records"),
        pl.from_pandas(BY_TOKEN),
        BY_TOKEN.assign(sentence_id=BY_TOKEN.sentence_id.where(BY_TOKEN.sentence_id.diff() != 0)),
        BY_SENTENCE,
        pd.DataFrame(BY_SENTENCE),
        pl.DataFrame(BY_SENTENCE),
        pa.table(BY_SENTENCE),
        pd.DataFrame(BY_SENTENCE).to_dict("records"),
    ],
)
def test_tables(table):
    report = ff.entities(data=table, examples=1)
    assert report.cells == CELLS and report.error_examples[0]["pred_text"] == "[Total]PER Oslo"


@pytest.mark.parametrize("frame", [BY_TOKEN, pd.DataFrame(BY_SENTENCE)])
@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet", "jsonl", "xlsx"])
def test_table_files(frame, ending, tmp_path):
    path = tmp_path / f"tags.{ending}"
    {
        "csv": lambda: frame.to_csv(path),
        "tsv": lambda: frame.to_csv(path, sep="\t", index=False),
        "parquet": lambda: frame.to_parquet(path),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "xlsx": lambda: frame.to_excel(path, index=False),
    }[ending]()
    assert ff.entities(data=path).cells == CELLS


def test_flat_columns_with_sentence_ids_and_groups():
    report = ff.entities(
        BY_TOKEN.gold, BY_TOKEN.pred, sentence=BY_TOKEN.sentence_id, by=BY_TOKEN.sentence_id > 0
    )
    assert report.cells == CELLS and report.groups[False].n == 3
    restarting = BY_TOKEN.assign(doc=BY_TOKEN.sentence_id // 2, sentence_id=BY_TOKEN.sentence_id % 2)
    assert ff.entities(data=restarting, sentence=["doc", "sentence_id"]).cells == CELLS
    with pytest.raises(ff.InputError, match=r"Sentence 0 comes again at row 8.*name both columns"):
        ff.entities(data=restarting)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"gap": "\t", "end": "\r\n", "top": "\ufeff"},
        {"gap": "   ", "end": " \n", "top": "-DOCSTART- -X- O O\n\n"},
        {"top": "# id = 7\n# text = Ann Lee saw O\n"},
        {"gap": "\t", "top": "token\tgold\tpred\n"},
    ],
)
def test_conll_files(style, write):
    path = write("both.conll", conll(WORDS, TRUTH, PRED, **style))
    assert ff.entities(path).cells == ff.entities(data=io.BytesIO(path.read_bytes())).cells == CELLS


def test_a_file_for_each_side(write):
    truth = write("gold.txt", conll(WORDS, WORDS, TRUTH))
    for pred in (
        write("a.txt", conll(WORDS, PRED)),
        write("b.txt", conll(PRED)),
        write("c.json", PRED),
        PRED,
    ):
        assert ff.entities(truth, pred).cells == CELLS
    assert ff.entities("0", "1", data=write("d.txt", conll(TRUTH, PRED, WORDS))).cells == CELLS
    with pytest.raises(ff.InputError, match="is an input"):
        ff.entities(truth, PRED).save(truth)


def studio(spans):
    regions = [{"type": "labels", "value": {"start": a, "end": b, "labels": [x]}} for a, b, x in spans]
    return [{"result": [*regions, {"type": "relation", "from_id": "a"}], "was_cancelled": False}]


SPAN_SHAPES = {
    "triples": lambda text, spans: spans,
    "spaCy's training data": lambda text, spans: (text, {"entities": spans}),
    "spaCy's JSON": lambda text, spans: {
        "text": text,
        "ents": [{"start": a, "end": b, "label": x} for a, b, x in spans],
    },
    "doccano": lambda text, spans: {"text": text, "label": list(map(list, spans))},
    "Label Studio": lambda text, spans: {"data": {"text": text}, "annotations": studio(spans)},
    "Label Studio's short form": lambda text, spans: (
        {"text": text}
        | ({"label": [{"start": a, "end": b, "labels": [x]} for a, b, x in spans]} if spans else {})
    ),
    "Transformers": lambda text, spans: [
        {"entity_group": x, "score": 0.9, "start": a, "end": b} for a, b, x in spans
    ],
    "Transformers by token": lambda text, spans: [
        {"entity": f"{'B' if at == a else 'I'}-{x}", "index": at, "start": at, "end": at + 1}
        for a, b, x in spans
        for at in range(a, b)
    ],
}


@pytest.mark.parametrize("shape", SPAN_SHAPES.values(), ids=SPAN_SHAPES)
def test_character_spans(shape, write):
    truth, pred = (list(map(shape, TEXTS, side)) for side in SPANS)
    assert ff.entities(truth, SPANS[1]).cells == ff.entities(SPANS[0], pred).cells == CELLS
    lines = write("pred.jsonl", "\n".join(map(json.dumps, pred)))
    assert ff.entities(write("truth.json", truth), lines).cells == CELLS


def test_spacy_documents_and_one_export_with_both_sides(write):
    docs = [
        SimpleNamespace(
            text=text, ents=tuple(SimpleNamespace(start_char=a, end_char=b, label_=x) for a, b, x in own)
        )
        for text, own in zip(TEXTS, SPANS[1], strict=True)
    ]
    report = ff.entities(SPANS[0], docs, examples=1)
    assert report.cells == CELLS and report.error_examples[1]["true_text"] == "[Ann Lee]PER saw Rome"
    tasks = [
        {"data": {"text": text, "source": "web"}, "annotations": studio(true), "predictions": studio(said)}
        for text, true, said in zip(TEXTS, *SPANS, strict=True)
    ]
    assert ff.entities(write("export.json", tasks), by="source").groups["web"].cells == CELLS


@pytest.mark.parametrize(
    ("truth", "pred", "options", "message"),
    [
        (
            TRUTH,
            [PRED[0], PRED[1][:2], [*PRED[2], "O"]],
            {},
            r"Sentence 2 \(index 1\) has 3 tags in truth but 2",
        ),
        (TRUTH, PRED[:2], {}, "3 sentences but pred has 2"),
        (TRUTH, SPANS[1], {}, "count tokens.*count characters"),
        (TRUTH, [PRED[0], ["O", "0", "O"], PRED[2]], {}, r"Sentence 2 \(index 1\) of pred, token 2, .*0"),
        (TRUTH, [PRED[0], ["O", "[PAD]", "O"], PRED[2]], {}, r"token 2, is tagged '\[PAD\]'"),
        (TRUTH, [PRED[0], ["O", None, "O"], PRED[2]], {}, "token 2, has no tag"),
        (TRUTH, PRED, {"ignore": "O"}, "hide every false alarm"),
        (TRUTH, PRED, {"scheme": "IOE2"}, "has no prefix 'B'"),
        (TRUTH, PRED, {"by": [1, 2]}, "2 values for 3 sentences"),
        (TRUTH, PRED, {"count": [1, 1, 1]}, "does not apply"),
        (padded(TRUTH, -100), padded(PRED, 0), {"names": TAGS}, "ignore=-100"),
        (padded(TRUTH, -100), padded(PRED, 0), {"ignore": -100}, "names="),
        (padded(TRUTH, 0), np.zeros((3, 5, 5)), {"names": TAGS}, "argmax"),
        (SPANS[0], [[(3, 3, "A")], [], []], {}, r"Sentence 1 \(index 0\) of pred has the span"),
        (SPANS[0], SPANS[1], {"strict": True}, "these are spans"),
        ([{"text": "a", "ents": [(0, 1, "A")]}], [{"text": "b", "ents": [(0, 1, "A")]}], {}, "the same text"),
        ([{"data": {}, "annotations": studio([]) * 2}], [[]], {}, "2 annotations"),
        ([], [], {}, "no sentences"),
        (None, None, {"data": BY_TOKEN.drop(columns="sentence_id")}, "sentence="),
        (None, None, {"data": BY_TOKEN.assign(sentence_id=[0, 0, 0, 0, None, 1, 1, 2, 2])}, "id at row 5"),
        (None, None, {"data": BY_TOKEN.assign(sentence_id=["n/a", *"00011122"])}, "id at row 1 .* is 'n/a'"),
    ],
)
def test_refusals_name_the_place_or_the_fix(truth, pred, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.entities(truth, pred, **options)


def test_files_that_part_are_refused_at_the_line(write):
    truth = write("gold.txt", conll(WORDS, TRUTH))
    with pytest.raises(ff.InputError, match=r"gold.txt, line 11.* 'Oslo'.*other.txt, line 11.* 'oslo'"):
        ff.entities(truth, write("other.txt", conll(WORDS, PRED).replace("Oslo", "oslo")))
    with pytest.raises(ff.InputError, match="line 3, has 2 columns"):
        ff.entities(write("both.txt", conll(WORDS, TRUTH, PRED).replace("saw O O", "saw O")))
    with pytest.raises(ff.InputError, match="one side"):
        ff.entities(truth)


def test_no_line_is_looked_up_unless_it_is_refused(tmp_path, monkeypatch):
    """Each look-up reads the file again, which would make the time quadratic."""
    pd.DataFrame({"truth": TRUTH, "pred": PRED}).to_csv(path := tmp_path / "a.csv", index=False)
    monkeypatch.delattr("fourfold.read.totals.table.TableWithTotals.place")
    monkeypatch.delattr("fourfold.read.table.Table.place")
    assert ff.entities(data=path).n == sum(CELLS.values())
