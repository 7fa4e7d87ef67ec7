"""Moved."""

from .labels.classes import display_names as display_names
