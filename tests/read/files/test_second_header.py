"""A row of types or translated names under the header is never counted, and a rare class always is."""

import io

import pandas as pd
import pytest
from reading import count, write

import fourfold as ff
from fourfold.core.errors import InputError

PETS, BITS = "cat,cat\ndog,cat\n", "0,0\n1,0\n"


@pytest.mark.parametrize(
    "rows",
    [
        "string,string\n" + PETS,
        "object,object\n" + PETS * 20,
        "<chr>,<fct>\n" + PETS * 20,
        "實際,預測\n" + PETS,
        "int,int64\n" + BITS,
        "Ist,Prognose\n" + BITS * 20,
    ],
    ids=range(6),
)
def test_a_second_header_is_refused(tmp_path, rows):
    with pytest.raises(InputError, match=r"line 2 .*part of the header"):
        count(write(tmp_path, "a.csv", "actual,predicted\n" + rows))


@pytest.mark.parametrize(
    "rows",
    [
        "owl,owl\n" + PETS * 20,
        "real,real\n" + PETS * 20,
        "text,text\ntable,table\nfigure,table\n",
        "string,string\n" + "int,int\nfloat,int\n" * 20,
        "string,string\n" + PETS * 200 + "string,cat\n",
        "string,cat\n" + PETS * 20,
    ],
    ids=range(6),
)
def test_a_rare_class_in_the_first_row_is_data(tmp_path, rows):
    assert count(write(tmp_path, "a.csv", "actual,predicted\n" + rows)).rows == rows.count("\n")


@pytest.mark.parametrize("rows", [PETS * 5, BITS * 5])
def test_a_header_among_the_rows_of_a_frame_or_of_lists_is_refused(rows):
    frame = pd.read_csv(io.StringIO(("actual,predicted\n" + rows) * 3))
    for given in ({"data": frame}, {"truth": list(frame.actual), "pred": list(frame.predicted)}):
        with pytest.raises(InputError, match="ignore='actual'"):
            ff.confusion_matrix(**given)
        assert ff.confusion_matrix(**given, ignore="actual").n == 30


def test_classes_can_have_the_names_of_roles():
    assert ff.confusion_matrix(["actual", "predicted", "actual"], ["predicted", "predicted", "actual"]).n == 3
    assert ff.confusion_matrix(["real", "real", "fake"], ["guess", "real", "fake"]).n == 3
