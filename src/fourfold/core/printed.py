"""Values and lists as Python, NumPy and PyTorch print them, which is how they end up in CSV files."""

import re

SEPARATOR = re.compile(r"[;|,，、；]")
"""What stands between the items of a cell."""

_KEYWORDS = r",\s*[a-z_]+=.*"  # as in 'tensor(1, device=...)'
_SCALAR = re.compile(
    r"(?:(?:tensor|array|Array|tf\.Tensor|np\.\w+)\(|[\[(](?=.*[\],]\)?$)|(?=b'))[\[ ]{0,9}"
    r"(?:(?P<number>-?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?|[Tt]rue|[Ff]alse)\.?|b?(['\"])(?P<text>[^'\"]+)\2)"
    rf"[\] ]{{0,9}}(?:,|{_KEYWORDS})?\)?"
)
_BRACKETED = re.compile(
    rf"(?:(?:array|tensor|frozenset)\()?([\[{{])(.*)[\]}}](?:(?:{_KEYWORDS})?\))?|(?:set)?(\()(|.*,.*)\)",
    re.S,
)
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)|np\.(True|False)_|(?<![\w.])(\d+)\.(?!\w)")  # np.int64(1), '1.'


def unwrapped(text: str) -> str:
    """The value inside the printed form of a scalar or a one-element list; any other text as it is.

    >>> [unwrapped(text) for text in ("[1.]", "tensor(0, device='cuda:0')", "['cat']", "[PAD]", "[0, 1]")]
    ['1', '0', 'cat', '[PAD]', '[0, 1]']
    """
    found = _SCALAR.fullmatch(text) if text.endswith(("]", ")", "'")) else None
    return found["number"] or found["text"] if found else text


def printed_items(text: str) -> list[str] | set[str] | None:
    """The items of a printed list, tuple, array or set, with '' for a missing one. None for any other text.

    >>> printed_items("[0.9 0.1]"), printed_items("('cat', 'dog')"), printed_items("cat")
    (['0.9', '0.1'], ['cat', 'dog'], None)
    """
    if not (bracketed := _BRACKETED.fullmatch(text)):
        return None
    inner = bracketed[2] or bracketed[4] or ""
    if inner.count("[") == 1 and inner.startswith("[") and inner.endswith("]"):  # a batch of one row
        inner = inner[1:-1]
    values = [a or b for a, b in _QUOTED.findall(inner)]
    if not values:
        inner = _NUMPY.sub(r"\1\2\3", inner).strip().removesuffix(",")
        bare = SEPARATOR.split(inner) if SEPARATOR.search(inner) else inner.split()
        values = ["" if value.strip() in ("None", "null", "nan", "NaN") else value for value in bare]
    return set(values) if bracketed[1] == "{" else values


def is_printed_list(value: object) -> bool:
    """Whether the value is text that prints several items, and no range such as '(0, 5]'."""
    return isinstance(value, str) and len(printed_items(value.strip()) or ()) > 1
