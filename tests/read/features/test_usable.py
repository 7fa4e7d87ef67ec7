import numpy as np
import pandas as pd
import pytest

import fourfold as ff

RANDOM = np.random.default_rng(0)
CLASSES = np.array(["cat", "dog", "fox"])
SHARES = RANDOM.dirichlet([1, 1, 1], 600)
ROWS = pd.DataFrame(
    {
        "truth": CLASSES[(SHARES.cumsum(1) < RANDOM.random((600, 1))).sum(1)],
        "pred": CLASSES[SHARES.argmax(1)],
        "age": RANDOM.integers(20, 80, 600),
    }
)


@pytest.mark.parametrize(
    ("names", "values"),
    [
        (["cat", "dog", "fox"], SHARES),
        (["P(cat)", "P(dog)", "P(fox)"], (100 * SHARES).round()),
        (["p0", "p1", "p2"], SHARES.round(2)),
        (["score_cat", "score_dog", "score_fox"], np.log(SHARES)),
    ],
)
def test_a_probability_for_each_class_is_no_feature(names, values):
    found = ff.slices(data=ROWS.assign(**dict(zip(names, values.T, strict=True))))
    assert found.skipped == dict.fromkeys(names, "output") and not found


def test_numbered_features_are_searched():
    assert not ff.slices(data=ROWS.assign(**{f"x{at}": RANDOM.random(600) for at in range(3)})).skipped
