"""Confidence intervals: of matrices, scores and label sets, and of differences between two models."""
