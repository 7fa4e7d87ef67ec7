"""Moved."""

from .second_pass.changes import ChangedRows as ChangedRows
