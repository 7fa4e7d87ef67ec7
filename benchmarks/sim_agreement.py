"""How often the 95% intervals of `agreement` cover the truth, and how often a rater is singled out.

python benchmarks/sim_agreement.py        write the table of docs/agreement.md, in about a minute
python benchmarks/sim_agreement.py 100    print it from that many runs of each design, and write nothing
"""

from __future__ import annotations

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from timing import publish

import fourfold as ff
from fourfold.analysis.agreement.sources import by_rater, odd_rater

RUNS = 200
HEADER = (
    "Raters and classes",
    "Items",
    "Raw",
    "Fleiss",
    "Alpha",
    "Ordinal",
    "Interval",
    "AC1",
    "Cohen",
    "Odd rater",
)
NAMES = ("agreement", "fleiss_kappa", "krippendorff_alpha", "ordinal_alpha", "interval_alpha", "gwet_ac1")


class Design(NamedTuple):
    """Equally good raters see an item's place on a scale with `noise`, and skip a share `gaps` of the items."""

    name: str
    raters: int
    cuts: tuple[float, ...]
    noise: float
    gaps: float = 0.0
    sizes: tuple[int, ...] = (30, 200)

    def ratings(self, random: np.random.Generator, items: int) -> NDArray[np.float64]:
        seen = random.normal(size=items) + self.noise * random.normal(size=(self.raters, items))
        return np.where(random.random(seen.shape) < self.gaps, np.nan, np.searchsorted(self.cuts, seen))


DESIGNS = (
    Design("2 raters, 2 even classes", 2, (0,), 0.5),
    Design("3 raters, 15% positives", 3, (1.1,), 0.35),
    Design("3 careful raters, 3 classes", 3, (-0.5, 0.8), 0.1),
    Design("5 raters, 5 grades, 30% gaps", 5, (-1.3, -0.5, 0.4, 1.3), 0.5, 0.3),
    Design("8 careless raters, 3 classes, 50% gaps", 8, (-1, 1), 2.0, 0.5),
    Design("4 raters, 60 grades, 10% gaps", 4, tuple(np.linspace(-1, 3, 59)), 0.2, 0.1, (200, 2500)),
)


def coverage(design: Design, items: int, runs: int) -> list[str]:
    """Among the samples in which a coefficient is defined."""
    random, labels = np.random.default_rng(items), list(range(len(design.cuts) + 1))
    whole = ff.agreement(*design.ratings(random, 500_000))
    truth = np.array([*map(whole.metric, NAMES), whole.kappa(1, 2).value])
    found, singled_out = [], []
    for _ in range(runs):
        panel = ff.agreement(*design.ratings(random, items), labels=labels).panel
        found.append([*panel.estimates(NAMES, 0.95).values(), panel.pair(0, 1, 0.95).kappa])
        singled_out.append(odd_rater(by_rater(panel.ratings, panel.sums), 0.95) is not None)
    _, low, high = np.array(found).transpose(2, 0, 1)
    covered = ((low <= truth) & (truth <= high)).sum(0) / (~np.isnan(low)).sum(0)
    return [design.name, f"{items:,}", *(f"{x:.1%}" for x in (*covered, np.mean(singled_out)))]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else RUNS
    rows = (coverage(design, items, runs) for design in DESIGNS for items in design.sizes)
    done = [row for row in rows if not print(" | ".join(row), flush=True)]
    if not sys.argv[1:]:
        publish("agreement.md", "coverage", HEADER, done)
