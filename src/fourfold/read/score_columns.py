"""Moved."""

from .scores.columns import DEFAULT_THRESHOLD as DEFAULT_THRESHOLD
