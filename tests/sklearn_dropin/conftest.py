"""One comparison for every test here: the same call to both libraries must have the same outcome."""

import warnings

import numpy as np
import pytest
from sklearn import metrics

import fourfold.sklearn


def outcome(function, arguments, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except Exception as error:
            return error, set()
    # NumPy's complaints about arithmetic inside either library are no part of the interface.
    return result, {warning.category for warning in caught} - {RuntimeWarning}


def assert_alike(ours, theirs, tolerance):
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_alike(tuple(ours.values()), tuple(theirs.values()), tolerance)
    elif isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair, tolerance)
    elif isinstance(theirs, str | None):
        assert ours == theirs
    elif not isinstance(theirs, Exception):
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)


def compare(name, *arguments, tolerance=1e-11, **options):
    theirs, their_warnings = outcome(getattr(metrics, name), arguments, options)
    ours, our_warnings = outcome(getattr(fourfold.sklearn, name), arguments, options)
    assert_alike(ours, theirs, tolerance)
    assert our_warnings == their_warnings
    return ours


@pytest.fixture(scope="session")
def assert_same():
    return compare
