"""The saved form of an estimate: the table of all the rows, labelled or not, and any population."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..analysis.estimate.estimator import PartialEstimator
from ..core.table import CountTable
from .fields import key_records, mass_record, need, read_keys, read_mass
from .header import meta_record, read_meta
from .json_text import Record


def estimator_record(estimator: PartialEstimator) -> Record:
    table, sizes = estimator.table, estimator.population
    return {
        **meta_record(table.meta),
        "positive_given": table.meta.positive is not None,
        "fixed_mix": table.meta.prevalence is not None,
        "table": {"keys": key_records(table), **mass_record(table.mass)},
        "population": None if sizes is None else sizes.tolist(),
    }


def read_estimator(record: Mapping[str, Any], paths: frozenset[str]) -> PartialEstimator:
    held, meta, sizes = record["table"], read_meta(record)._replace(paths=paths), record["population"]
    mass = read_mass(held, len(held["rows"]))
    table = CountTable(read_keys(held["keys"], len(mass.rows)), mass, meta).with_classes()
    if sizes is not None:
        sizes = np.array(sizes, float)
        need(
            0 <= len(sizes) - len(meta.labels) <= 1 and (sizes >= 0).all(), "the population is not understood"
        )
    estimator = PartialEstimator(table, record["level"], record["method"], sizes)
    found = table.meta.labels, estimator.rows, estimator.counts.rows
    need(found == (meta.labels, record["rows"], record["labelled"]), "the table does not add up to the rows")
    return estimator
