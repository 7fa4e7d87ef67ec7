"""What a page reuses under another positive class equals what that class's own report works out."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.matrix.summary import summarise
from fourfold.analysis.page.other_positive import for_positive
from fourfold.api.sections.groups import GroupsSection
from fourfold.metrics.catalogue import find

random = np.random.default_rng(0)
TRUTH, GROUP, WEIGHT = random.integers(3, size=300), random.integers(2, size=300), 1 + random.random(300)
SCORE = (random.dirichlet(np.ones(3), 300) + 0.4 * np.eye(3)[TRUTH]) / 1.4


@pytest.mark.parametrize("options", [{}, {"positive": 0}, {"weight": WEIGHT}])
def test_the_summary(options):
    counts, asked = ff.evaluate(TRUTH, SCORE.argmax(1), **options).counts, [find("fpr"), find("recall[1]")]
    other = counts.with_meta(positive=2)
    reused, own = for_positive(summarise(counts, asked), other), summarise(other, asked)
    assert {"precision", "recall", "fpr", "recall[1]"} <= set(
        reused.metrics
    ) and reused.findings == own.findings
    for name, estimate in reused.metrics.items():
        assert estimate.value == pytest.approx(own.metrics[name].value)
        assert estimate[1:] == pytest.approx(own.metrics[name][1:], abs=0.01)


@pytest.mark.parametrize(
    ("truth", "score"),
    [
        (TRUTH, SCORE),
        (TRUTH // 2, SCORE[:, 2]),
        (TRUTH // 2, np.c_[1 - SCORE[:, 2], SCORE[:, 2]]),
        (TRUTH // 2, SCORE[:, 1:] * 9),
    ],
)
def test_the_groups(truth, score):
    report = ff.evaluate(truth, score=score, by=GROUP, metrics=["average_precision"])
    other = report.counts.with_meta(positive=0)
    reused = report.section(GroupsSection).for_positive(other, report.settings).summary
    own = GroupsSection.of(other, report.settings).summary
    assert list(reused.queries.items()) == list(own.queries.items())
    for ours, theirs in zip(reused.groups, own.groups, strict=True):
        for name in own.queries:
            assert ours.metrics[name] == pytest.approx(theirs.metrics[name])
