"""Moved."""

from .second_pass.examples import Samples as Samples
