"""A frame as pandas or polars prints it gives the frame's result, or a message that names the cause."""

import pandas as pd
import polars as pl
import pytest
from reading import cells, count, write

import fourfold as ff
from fourfold.core.errors import InputError

PETS = pd.DataFrame({"truth": ["cat", "dog", "dog", "貓"] * 70, "pred": ["cat", "dog", "cat", "貓"] * 70})
BITS = pd.DataFrame({"p": [0.5, -1.25, 3] * 4, "y_true": [-1, 1, 1] * 4, "y_pred": [-1, 1, -1] * 4})


@pytest.mark.parametrize("frame", [PETS, BITS, PETS.sample(20, random_state=0), BITS.rename("r{}".format)])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("around", ["{}", "{}\n", ">>> df\n{}\n\n", "```\n{}\n```\n"])
def test_a_whole_print_is_read(tmp_path, frame, index, around):
    text = around.format(frame.to_string(index=index))
    for saved in (text, text.strip(), text.replace("\n", "\r\n")):
        assert cells(count(write(tmp_path, "a.txt", saved))) == cells(count(frame))


def test_columns_lined_up_on_the_left_are_read(tmp_path):
    text = "id  truth  pred\n" + "".join(
        f"{at:<4}{truth:<7}{pred}\n" for at, truth, pred in PETS.itertuples()
    )
    assert cells(count(write(tmp_path, "a.txt", text))) == cells(count(PETS))


def test_the_index_is_no_part_of_a_lone_column(tmp_path):
    files = [write(tmp_path, f"{side}.txt", PETS[[side]].to_string()) for side in PETS]
    assert cells(count(files)) == cells(count(PETS))


@pytest.mark.parametrize(
    "text",
    [
        str(PETS),
        str(PETS.truth),
        str(BITS.y_true),
        BITS.to_string(max_cols=2, show_dimensions=True),
        str(pl.DataFrame(BITS.to_dict("list"))),
        PETS.replace("dog", "hot dog").to_string(),
        PETS.replace("dog", "").to_string(),
        BITS.rename_axis("row").to_string(),
        BITS.assign(p=range(12), time="2024-01-01 10:00").to_string(index=False),
        str(PETS[:4].replace("dog", "dog" * 20)),
        "\ttruth\tpred\n0\ta\ta\n1\tb\ta\n...\t...\t...\n79\tb\tb\n",
        "| truth | pred |\n|---|---|\n| a | a |\n| ... | ... |\n| b | a |\n",
        BITS.assign(**{"my score": 1}).to_string(),
        BITS.assign(**{"my score": 1}).to_string(index=False),
        PETS.add_suffix(" label").to_string(),
        BITS.assign(**{"my score": 1, "site": "a b", "note": ""}).to_string(),
    ],
    ids=range(16),
)
def test_a_print_that_has_lost_something_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"line \d+.*to_csv"):
        count(write(tmp_path, "a.txt", text))


def test_a_list_of_labels_with_a_trailing_space_is_no_printed_frame(tmp_path):
    truth = write(tmp_path, "a.txt", "true label\nnot spam\nspam\n")
    pred = write(tmp_path, "b.txt", "predicted label\nnot spam \nnot spam\n")
    assert ff.confusion_matrix(data=[truth, pred]).accuracy == 0.5
