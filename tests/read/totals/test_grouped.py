import pandas as pd
import pytest
from reading import count, write

import fourfold as ff

ROWS = pd.DataFrame({"site": list("xy") * 30, "truth": list("aab") * 20, "pred": list("abbba") * 12})
PAIRS = ROWS.groupby(["truth", "pred"]).size()


@pytest.mark.parametrize(
    ("grouped", "option"),
    [
        *[
            (PAIRS.rename(name), "count")
            for name in (None, "count(*)", "count_star()", "Total", "n_cases", "筆數")
        ],
        (pd.DataFrame({"n": PAIRS, "pct": PAIRS / 60}), "count"),
        (ROWS.value_counts(), "count"),
        (ROWS[["truth", "pred"]].value_counts(normalize=True), "weight"),
    ],
)
def test_the_output_of_a_group_by_is_not_counted_row_by_row(tmp_path, grouped, option):
    with pytest.raises(ff.InputError, match=f"already counted. Name that column with {option}="):
        count(write(tmp_path, "a.csv", grouped.to_csv()))


@pytest.mark.parametrize(
    "text",
    [
        "truth,pred,word_count\na,a,5\na,b,7\n",
        "truth,pred,size\na,a,S\na,b,M\n",
        "id,truth,pred,size\n1,a,a,5\n2,a,b,7\n",
        "text,truth,pred,len\nhi,a,a,2\nhello,a,b,5\n",
        "truth,pred,n\na,a,5\na,a,5\na,b,7\n",
    ],
)
def test_single_cases_may_have_such_a_column(tmp_path, text):
    assert count(write(tmp_path, "a.csv", text)).rows == text.count("\n") - 1
