"""Writes spam.csv: made-up results of a spam filter, whose matrix is the tutorial's worked example."""

import csv
from pathlib import Path

import numpy as np

random = np.random.default_rng(4)
truth = np.repeat([0, 0, 1, 1], [1684, 8, 29, 134])
pred = np.repeat([0, 1, 0, 1], [1684, 8, 29, 134])
# Wrong answers lie nearer to the threshold of 0.5 than right ones.
logit = (2 * pred - 1) * (
    0.02 + np.where(truth == pred, random.gamma(5, 0.7, 1855), random.gamma(1.5, 0.7, 1855))
)
previous = logit + random.normal(-0.3, 1.4, 1855) > 0
channel = np.where(random.random(1855) < np.where(truth > pred, 0.8, 0.35), "sms", "email")
names = ["ham", "spam"]
with Path(__file__).with_name("spam.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", "actual", "predicted", "score", "old_model", "channel"])
    for number, at in enumerate(random.permutation(1855), 1):
        score = f"{1 / (1 + np.exp(-logit[at])):.4f}"
        writer.writerow(
            [number, names[truth[at]], names[pred[at]], score, names[int(previous[at])], channel[at]]
        )
