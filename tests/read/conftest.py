import pytest

from fourfold.read.files import blocks, streams


@pytest.fixture(params=["whole", "in small blocks"])
def any_block_size(request, monkeypatch):
    """Small files also take the path of large ones: many blocks, parsed by Arrow on several threads."""
    if request.param != "whole":
        monkeypatch.setattr(streams, "BLOCK", 61)
        monkeypatch.setattr(blocks, "SMALL", 0)
