"""A row of types or translated names under the header is never counted, and a rare class always is."""

import pytest
from reading import count, write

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
