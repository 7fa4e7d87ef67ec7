"""Which predicted mask belongs to which true one: by name where they have names, else by position."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...core.errors import InputError, listing, quote
from ..folders import as_folder, files_by_image
from .images import LOSSLESS, LOSSY, has_channels, lossy, read_array

_ABSENT = object()


class Pair(NamedTuple):
    """Two masks of one image, each a path or an array. `image` is its name, or else its position."""

    image: str | int
    truth: Any
    pred: Any


class Pairs(NamedTuple):
    """`names` are the images', where they have any. `paths` are the files among the masks."""

    pairs: Iterator[Pair]
    names: Sequence[str] | None
    paths: Sequence[Path]


def pair_masks(truth: Any, pred: Any, by_colour: bool) -> Pairs:
    """Pair the masks without reading them, so that one with no partner is refused before any work is done."""
    ours, theirs = _masks(truth, "truth", by_colour), _masks(pred, "pred", by_colour)
    if _are_paths(ours) and _are_paths(theirs):
        by_name = [{Path(path).stem: path for path in paths} for paths in (ours, theirs)]
        if by_name[0].keys() == by_name[1].keys() and len(by_name[0]) == len(ours) == len(theirs):
            ours, theirs = by_name
    if isinstance(ours, Mapping) != isinstance(theirs, Mapping):
        named, other = ("truth", "pred") if isinstance(ours, Mapping) else ("pred", "truth")
        raise InputError(
            f"The masks of {named} have names and those of {other} do not, so it is unclear which belong "
            f"together. Pass {other} as a dict from each file's name, without its suffix, to its mask."
        )
    held = [
        x.values() if isinstance(x, Mapping) else x if isinstance(x, list) else () for x in (ours, theirs)
    ]
    whole = [x for x, masks in ((truth, ours), (pred, theirs)) if isinstance(masks, np.ndarray)]
    paths = [Path(mask) for masks in (*held, whole) for mask in masks if isinstance(mask, str | os.PathLike)]
    size = len(ours) if isinstance(ours, Sized) else None
    if isinstance(ours, Mapping):
        _refuse_lone(ours, theirs, _shown(truth, "truth"), _shown(pred, "pred"))
        return Pairs((Pair(name, mask, theirs[name]) for name, mask in ours.items()), list(ours), paths)
    if size is not None and isinstance(theirs, Sized) and size != len(theirs):
        raise InputError(
            f"truth has {size:,} masks but pred has {len(theirs):,}. Pass one for each image in both."
        )
    return Pairs(_by_position(ours, theirs), None, paths)


def _shown(given: Any, role: str) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else role


def _are_paths(masks: Any) -> bool:
    return isinstance(masks, list) and all(isinstance(mask, str | os.PathLike) for mask in masks)


def _masks(given: Any, role: str, by_colour: bool) -> Any:
    """A mapping from each image's name to its mask, or the masks in order."""
    if (folder := as_folder(given)) is not None:
        return _in_folder(folder)
    if isinstance(given, str | os.PathLike):
        if not os.path.exists(os.path.expanduser(given)):
            raise InputError(f"There is no file or folder {quote(os.fspath(given), 200)}.")
        if not os.fspath(given).endswith(".npy"):
            return [given]
        given = read_array(Path(given).expanduser())
    if isinstance(given, Image.Image):
        return [given]
    if isinstance(given, Mapping):
        return {str(name): mask for name, mask in given.items()}
    if hasattr(given, "shape") and str(getattr(given, "dtype", "")) != "object":
        shape = tuple(given.shape)
        return [given] if len(shape) < 3 or has_channels(shape, by_colour) else given
    if not isinstance(given, Iterable):
        raise InputError(
            f"{role} takes a folder of masks, an array, or a list of arrays, not {quote(given)}."
        )
    if not isinstance(given, list | tuple):
        return given
    # Lists of numbers are the rows of one mask.
    first = given[0] if given and isinstance(given[0], list | tuple) else given
    return [given] if len(first) and isinstance(first[0], int | float | np.number) else list(given)


def _in_folder(folder: Path) -> dict[str, Path]:
    files = files_by_image(folder, LOSSLESS)
    for name, path in files_by_image(folder, LOSSY).items():
        if name not in files:  # else it is the photograph, beside its mask
            raise lossy(path)
    if not files:
        raise InputError(f"The folder {folder} holds no masks. They are PNG, TIFF, BMP, GIF or NumPy files.")
    return files


def _refuse_lone(ours: Mapping[str, Any], theirs: Mapping[str, Any], truth: str, pred: str) -> None:
    faults = [
        f"{listing(lone, 5)} in {here} {'has' if len(lone) == 1 else 'have'} no partner in {there}"
        for masks, others, here, there in ((ours, theirs, truth, pred), (theirs, ours, pred, truth))
        if (
            lone := [name + getattr(mask, "suffix", "") for name, mask in masks.items() if name not in others]
        )
    ]
    if faults:
        raise InputError(
            f"{'; '.join(faults)}. Masks are paired by name, so give each image the same name in both, "
            "and an empty mask where nothing was found."
        )


def _by_position(ours: Iterable[Any], theirs: Iterable[Any]) -> Iterator[Pair]:
    for at, masks in enumerate(zip_longest(ours, theirs, fillvalue=_ABSENT)):
        if masks[0] is _ABSENT or masks[1] is _ABSENT:
            raise InputError(
                f"{'truth' if masks[0] is _ABSENT else 'pred'} ends after {at:,} masks, but the other goes on. "
                "Pass one for each image in both."
            )
        yield Pair(at, *masks)
