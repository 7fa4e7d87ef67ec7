"""Scores along the thresholds: ROC and other curves, and the matrix at a threshold."""
