"""The names of numbered classes, as training code keeps them. Tag ids, mask values and YOLO's classes count from 0."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ..core.errors import InputError, quote
from ..core.labels import Label, spelling
from ..read.files.streams import Source
from ..read.labels.mappings import read_mapping


def class_names(given: Any, encoding: str | None) -> dict[Any, Any]:
    """Each id's name: from a list, `id2label`, `label2id`, a data set's ClassLabel, or a file."""
    names = getattr(getattr(given, "feature", given), "names", given)
    if isinstance(names, str | os.PathLike):
        path = Path(names)
        names = (
            read_class_names(path, encoding) if _is_plain(path, encoding) else read_mapping(path, encoding)
        )
    if names is None or isinstance(names, list | tuple) or hasattr(names, "tolist"):
        return {} if names is None else dict(enumerate(names))
    if not hasattr(names, "items"):
        raise InputError(
            f"names= takes a list of the names in order, or a mapping from id to name, not {quote(names)}."
        )
    if all(isinstance(name, str) and isinstance(id_, int) for name, id_ in names.items()):
        return {id_: name for name, id_ in names.items()}
    return {spelling(id_): name for id_, name in names.items()}


def _is_plain(path: Path, encoding: str | None) -> bool:
    """Whether this is a YOLO data set's YAML file, or a list of names with no numbers or second column."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return True
    lines = Source(path, encoding).decoded() if path.suffix.lower() in (".txt", ".names") else ","
    return re.search(r"[,;\t]|^\d+:? ", lines, re.MULTILINE) is None


def read_class_names(path: Path, encoding: str | None = None) -> dict[Label, str]:
    """The names in a YOLO data set's YAML file, or in a file with one name a line."""
    text = Source(path, encoding).decoded()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return {at: name.strip() for at, name in enumerate(text.splitlines()) if name.strip()}
    text = re.sub(r"(^|[ \t])#.*", "", text.replace("\r", ""), flags=re.MULTILINE)
    found = re.search(
        r"^names:\s*?(?:[\[{](.*?)[\]}]\s*$|((?:\n(?:[ \t-][^\n]*)?)+))", text, re.MULTILINE | re.DOTALL
    )
    if found is None:
        raise InputError(f"{path} has no list of classes under 'names:'.")
    inline = re.findall(r"""(?:'[^']*'|"[^"]*"|[^,'"])+""", found[1] or "")
    entries = [entry.strip() for entry in inline or (found[2] or "").splitlines() if entry.strip()]
    parts = [re.fullmatch(r"(?:(\d+): *|- +)?(.*)", entry, re.DOTALL) for entry in entries]
    return {int(x[1] or at): x[2].strip("'\"") for at, x in enumerate(parts) if x}
