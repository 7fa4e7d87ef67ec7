"""Truth in one file and predictions in another."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import cells, count, notes, write

import fourfold as ff
from fourfold.core.errors import InputError
from fourfold.core.labels import clean
from fourfold.read.joins.join import join
from fourfold.read.memory.columns import encode
from fourfold.read.opening import bind, open_table

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label")
EXPECTED = {("a", "a"): 1, ("a", "b"): 1, ("b", "b"): 1}


@pytest.fixture
def files(tmp_path, any_block_size):
    return lambda *texts: [write(tmp_path, f"{at}.csv", text) for at, text in enumerate(texts)]


def test_every_row_of_a_join_is_accounted_for(files):
    paths = files("id,truth\n1,a\n2,a\n3,b\n007,b\n", "pred,ID\nb, 3\nb,2.0\na,1\na,7\na,8\n")
    for counts in (count(paths, id="id"), count(paths[::-1], "truth", "pred", id="id")):
        assert cells(counts) == {**EXPECTED, ("b", None): 1}
        assert counts.left_out == {"no_partner": 2}
        assert notes(counts) == {"joined_by_id": {"id": "id"}, "unmatched_truth": {"rows": 1}}


@pytest.mark.parametrize(
    "texts",
    [
        ("truth\na\na\nb\n", "pred\na\nb\nb\n"),
        ("label\na\na\nb\n", "label\na\nb\nb\n"),
        ("id,label\n1,a\n2,a\n3,b\n", "id,label,score\n1,a,0.5\n2,b,0.5\n3,b,0.9\n"),
        ("a\na\nb\n", "a\nb\nb\n\n"),
        ("a\na\nb", "pred\na\n\nb\nb"),
        ("species\na\na\nb\n", "pred\na\nb\nb\n"),
        (",label\n17,a\n4,a\n9,b\n", ",0\n0,a\n1,b\n2,b\n"),
        ("0\na\na\nb\n", "0\na\nb\nb\n"),
    ],
)
def test_files_of_one_length_pair_by_position(files, texts):
    counts = count(files(*texts))
    assert cells(counts) == EXPECTED
    assert notes(counts) == {"paired_by_position": {}}


def test_an_empty_line_among_labels_keeps_the_rest_in_step(files):
    counts = count(files("truth\na\n\nb\nc\n", "pred\na\nb\n\nc\n"))
    assert cells(counts) == {("a", "a"): 1, ("b", None): 1, ("c", "c"): 1}


def test_arrays_and_text_pair_up(tmp_path):
    np.save(tmp_path / "a.npy", [0, 1, 1])
    np.save(tmp_path / "b.npy", [[0.0], [0.0], [1.0]])
    np.savetxt(tmp_path / "b.txt", [0, 0, 1])
    for other in ("b.npy", "b.txt"):
        assert cells(count([tmp_path / "a.npy", tmp_path / other])) == {(0, 0): 1, (1, 0): 1, (1, 1): 1}


def test_names_of_files_say_which_is_the_truth(tmp_path):
    paths = [write(tmp_path, "submission.csv", "id,y\n1,a\n"), write(tmp_path, "solution.csv", "id,y\n1,b\n")]
    assert cells(count(paths, id="id")) == {("b", "a"): 1}


def test_json_that_maps_ids_to_labels(files):
    assert cells(count(files('{"x":"a","w":"a","z":"b"}', '{"z":"b","w":"b","x":"a"}'), id="id")) == EXPECTED


def test_shards_of_predictions_join_one_truth(files):
    paths = files("id,truth,n\n1,a,1\n2,a,1\n3,b,1\n", "id,pred\n3,b\n", "id,pred\n2,b\n1,a\n")
    assert cells(count(paths, id="id", count="n")) == EXPECTED


@pytest.mark.parametrize(
    ("texts", "id", "message"),
    [
        (("id,truth\n1,a\n2,a\n1,b\n", "id,pred\n1,a\n"), "id", r"'1' is a duplicate.*line 2 of.*line 4 of"),
        (("id,truth\n1,a\n", "id,pred\n1,a\n1.0,b\n"), "id", r"duplicate.*1\.csv"),
        (("id,truth,pred\n1,a,a\n", "id,truth,pred\n1,a,b\n"), "id", "duplicate"),
        (("id,truth\n1,a\n,b\n", "id,pred\n1,a\n"), "id", "empty at line 3"),
        (("id,truth\n1,a\n", "id,pred\nx1,a\n"), "id", "no id in common"),
        (("id,truth\n1,a\n", "key,pred\n1,a\n"), "id", r"no column 'id' for id in .*1\.csv"),
        (("truth\na\nb\n", "pred\na\n"), None, "2 rows but .* 1 rows.*id="),
        (("id,truth\n1,a\n2,b\n", "id,pred\n2,b\n1,a\n"), None, "not in the same order.*id='id'"),
        (("text,truth\nx,a\ny,b\nz,b\n", "text,pred\ny,b\nx,a\nz,b\n"), None, "not in the same order"),
        ((",truth\n2,a\n0,b\n1,b\n", ",pred\n0,b\n1,a\n2,b\n"), None, "not in the same order"),
        (("image_id,truth\n1,a\n2,b\n", "id,pred\n2,b\n1,a\n"), None, "not in the same order"),
        (("truth,guessd\na,a\n", "truth,pred\na,b\n"), None, "name their columns alike"),
        (("label,bert\na,a\nb,a\n", "label,bert\na,b\nb,b\n"), None, "pred="),
        (("label,p\n0,0.1\n1,0.7\n", "label,p\n0,0.2\n1,0.9\n"), None, "pred="),
        (("text,label\nu,0\nv,1\nw,1\n", "text,label\nx,0\ny,1\nz,0\n"), None, "not in the same order"),
        (("truth\na\n", "truth\nb\n"), None, "pred="),
        (("pred\na\n", "pred\nb\n"), None, "truth="),
        (("x\na\nb\n", "z\na\nb\n"), None, "name or a label"),
    ],
)
def test_refusals(files, texts, id, message):
    with pytest.raises(InputError, match=message):
        count(files(*texts), id=id)


SIDE = st.dictionaries(st.integers(0, 12).map(lambda x: x + 2**60), st.sampled_from("abc"))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(SIDE, SIDE)
def test_a_join_agrees_with_a_lookup(truth, pred):
    truth[0] = pred[0] = "a"
    tables = [
        open_table(pd.DataFrame({"id": list(truth), "y": list(truth.values())})),
        open_table({"id": [str(key) for key in pred], "y": list(pred.values())}),
    ]
    table = join(tables, "id")
    ((found,),) = table.slices([table.column((1, "Y"), "pred")])
    assert encode(found).decode().tolist() == [pred.get(key) for key in truth]


@pytest.mark.parametrize("pred", ['{"3":"b","2":"b","1":"a"}', "3\tb\n2\tb\n1\ta\n"])
def test_bare_pairs_join_on_their_first_column(files, pred):
    paths = files("qid,label\n1,a\n2,a\n3,b\n", pred)
    assert cells(count(paths, id="qid")) == EXPECTED
    with pytest.raises(InputError, match="not in the same order"):
        count(paths, pred="label" if "{" in pred else 1)


GOLD = "id,label\n1,a\n2,a\n3,b\n4,b\n"


@pytest.mark.parametrize(
    ("texts", "names", "id"),
    [
        ((GOLD, "id,label\n1,a\n2,b\n3,a\n4,b\n", "id,label\n4,b\n3,b\n2,b\n1,a\n"), (), "id"),
        ((GOLD, "id,label\n1,a\n2,b\n3,a\n4,b\n", "id,label\n4,b\n3,b\n1,a\n"), ("label", "label"), "id"),
        ((GOLD, "id,old\n1,a\n2,b\n3,a\n4,b\n", "id,new\n4,b\n3,b\n1,a\n"), (), "id"),
        ((GOLD, "id,old\n1,a\n2,b\n3,a\n4,b\n", "id,new\n4,b\n3,b\n1,a\n"), (None, "old", "new"), "id"),
        (("0\n0\n1\n1\n", "0\n1\n0\n1\n", "0\n1\n1\n1\n"), (), None),
        (("id,y,pred\n1,a,a\n4,b,b\n", "id,y,pred\n1,a,a\n2,a,b\n3,b,b\n4,b,b\n"), (), "id"),
    ],
)
def test_two_models_in_files_of_their_own(files, texts, names, id):
    result = ff.compare(*names, data=files(*texts), id=id)
    assert (result.difference, result.fixed, result.broken) == (0.25, 1, 0)


def test_bare_scores_pair_with_bare_labels(files):
    assert ff.curves(None, 0, data=files("0\n1\n1\n", "0.2\n0.9\n0.4\n")).metric("roc_auc") == 1


def test_joined_label_sets_may_start_with_a_null(files):
    texts = '{"id":1,"y":["b"]}\n{"id":2,"y":["a"]}\n', '{"id":1,"p":null}\n{"id":2,"p":["a"]}\n'
    assert ff.multilabel("y", "p", data=files(*texts), id="id").metric("micro_recall") == 0.5


def test_a_file_named_as_the_truth_can_come_last(files, tmp_path):
    paths = [*files("id,label\n1,b\n", "id,label\n1,a\n"), write(tmp_path, "gold.csv", GOLD)]
    assert ff.compare(data=paths, id="id").difference == 0.25


VISITS = [(patient, visit, (patient + visit) % 2) for patient in range(5) for visit in range(4)]


def visits(header, rows):
    return header + "".join(f"\n{patient},{visit},{label}" for patient, visit, label in rows) + "\n"


def test_keys_that_repeat_still_show_another_order(files):
    paths = files(
        visits("patient,visit,label", VISITS),
        visits("patient,visit,pred", sorted(VISITS, key=lambda x: x[1])),
    )
    with pytest.raises(InputError, match=r"not in the same order.*id=\['patient', 'visit'\]"):
        count(paths)
    with pytest.raises(InputError, match=r"'0' is a duplicate.*list them all"):
        count(paths, id="patient")
    counts = count(paths, id=["patient", "visit"])
    assert cells(counts) == {(0, 0): 10, (1, 1): 10}
    assert notes(counts) == {"joined_by_id": {"id": "patient, visit"}}


def test_several_id_columns_are_not_run_together(files):
    paths = files("a,b,truth\n1,11,x\n11,1,y\n", "b,a,pred\n1,11,y\n11,1,x\n")
    assert cells(count(paths, id=("a", "b"))) == {("x", "x"): 1, ("y", "y"): 1}
    with pytest.raises(InputError, match=r"\('1', '1'\) is a duplicate"):
        count({"a": [1, 1, 1], "b": [1, 2, 1], "truth": [0] * 3, "pred": [0] * 3}, id=["a", "b"])


def test_frames_with_one_index_in_two_orders_are_refused():
    frame = pd.DataFrame({"truth": [0, 1, 1], "pred": [0, 1, 1]})
    sides = [frame[["truth"]], frame[["pred"]][::-1]]
    with pytest.raises(InputError, match="not in the same order"):
        count(sides)
    assert cells(count(sides, id="index")) == {(0, 0): 1, (1, 1): 2}


def test_shared_columns_may_differ_for_other_reasons(files):
    paths = files(
        "ms,split,truth\n5,dev,a\n7,dev,a\n9,dev,b\n", "ms,split,pred\n6,test,a\n7,test,b\n4,test,b\n"
    )
    assert cells(count(paths)) == EXPECTED


@pytest.mark.parametrize("again", ["same", "dotted", "symlink", "hardlink", "folder"])
def test_a_file_given_twice_is_refused(tmp_path, again):
    (folder := tmp_path / "in").mkdir()
    path = write(folder, "a.csv", "truth,pred\na,b\nb,b\n")
    other = {"same": path, "dotted": folder / ".." / "in" / "a.csv", "folder": folder}.get(again)
    if other is None:
        getattr(other := tmp_path / "b.csv", f"{again}_to")(path)
    for call in (ff.evaluate, ff.compare, ff.multilabel):
        with pytest.raises(InputError, match="twice"):
            call(data=[path, other])


def test_a_copy_is_another_file(files):
    assert count(files(*["truth,pred\na,b\n"] * 2)).rows == 2


def test_joined_scores_keep_their_rows(files):
    rows = np.random.default_rng(0).permutation(300)
    truth = "id,label\n" + "".join(f"r{at},{int(at >= 150)}\n" for at in range(300))
    scores = "id,p\n" + "".join(f"r{at},{at / 300:.5f}\n" for at in rows)
    assert ff.curves(None, "p", data=files(truth, scores), id="id").metric("roc_auc") == 1


def test_predictions_with_no_partner_can_be_kept(files):
    paths = files("id,truth,w\n2,a,1\n5,b,1\n", "id,pred\n1,x\n2,y\n3,z\n")
    for weight, spare, left_out in ((None, [(None, "x"), (None, "z")], {}), ("w", [], {"no_partner": 2})):
        bound = bind({"truth": "truth", "pred": "pred", "weight": weight}, paths, id="id")
        bound.keep_unlabelled()
        parts = (
            [map(clean, encode(x).decode()) for x in batch.columns] for batch in bound.read(["truth", "pred"])
        )
        assert [row for part in parts for row in zip(*part, strict=True)] == [("a", "y"), ("b", None), *spare]
        assert bound.table.left_out == left_out
        assert notes(bound.table)["unmatched_truth"] == {"rows": 1}


def test_wide_rows_of_the_first_file_are_read_again(files, monkeypatch):
    monkeypatch.setattr("fourfold.read.joins.join._ALWAYS_KEPT", 0)
    monkeypatch.setattr("fourfold.read.joins.join._KEPT_A_ROW", 0)
    assert cells(count(files("id,truth\n1,a\n2,a\n3,b\n", "id,pred\n3,b\n2,b\n1,a\n"), id="id")) == EXPECTED


def test_an_open_file_given_twice_is_refused(files):
    (path,) = files("truth,pred\na,b\n")
    with path.open() as stream:
        for data in ([stream, path], [io.StringIO(path.read_text())] * 2):
            with pytest.raises(InputError, match="twice"):
                count(data)


def test_a_doubled_name_that_is_not_used_does_no_harm(files):
    assert (
        cells(count(files("x,x,truth\n1,2,a\n1,2,a\n1,2,b\n", "x,x,pred\n1,2,a\n1,2,b\n1,2,b\n"))) == EXPECTED
    )


@pytest.mark.parametrize("call", [ff.evaluate, ff.compare, ff.multilabel])
def test_an_array_is_no_name(files, call):
    with pytest.raises(InputError, match="With data="):
        call(np.eye(2), data=files(GOLD, GOLD))


@pytest.mark.parametrize("id", [None, ["text", "run"]])
def test_rows_of_totals_take_no_part_in_a_join(files, id):
    rows = ["x,r,a,a", "y,r,a,b", "z,r,b,b", "Right,,,2"]
    paths = files(*["text,run,truth,pred\n" + "\n".join(rows) + "\n"] * 2)
    assert "3 rows" in str(ff.compare(data=paths, id=id))


@pytest.mark.parametrize(
    ("ours", "theirs", "shown"),
    [
        ("{:03}".format, str, "'001'.*'1'"),
        ("img{}".format, lambda x: f"{'IMG' if x % 2 else 'img'}{x}", "'img1'.*'IMG1'"),
    ],
)
def test_ids_that_match_but_for_zeros_or_case_are_refused(files, ours, theirs, shown):
    truth = "id,truth\n" + "".join(f"{ours(at)},{'ab'[at % 2]}\n" for at in range(1, 150))
    pred = "id,pred\n" + "".join(f"{theirs(at)},a\n" for at in range(149, 0, -1))
    with pytest.raises(InputError, match=f"spelt in two ways.*{shown}"):
        count(files(truth, pred), id="id")


def test_other_ids_with_no_partner_are_only_counted(files):
    truth, pred = (
        f"id,{name}\n" + "".join(f"x{at:03},{'ab'[at % 2]}\n" for at in ids)
        for name, ids in (("truth", range(90)), ("pred", range(10, 100)))
    )
    assert count(files(truth, pred), id="id").unanswered == 10
