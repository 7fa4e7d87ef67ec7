"""Values and lists as Python, NumPy and PyTorch print them, which is how they end up in CSV files."""

import re

SEPARATOR = re.compile(r"[;|,，、；]")
"""What stands between the items of a cell."""

_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_STRING = r"""(?:'[^']*'|"[^"]*")"""
_CALL = re.compile(
    rf"({_STRING})|np\.(True|False)_|\b(?:tensor|[aA]rray|tf\.Tensor|np\.\w+|frozenset(?!\(\)))"
    rf"""\(((?:{_STRING}|[^()'"=])*?)(?:,\s*[a-z_]+=(?:[^()]|\([\d, ]*\))*)?\)"""
)
_SCALAR = re.compile(
    rf"[\[( ]{{0,9}}(?:(-?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?|[Tt]rue|[Ff]alse)\.?|b?({_STRING}))[\]), ]{{0,9}}"
)
_BRACKETED = re.compile(
    r"\[\[([^\[\]]*)\]\]|[\[{](.*)[\]}]|c?\(([^,]*,.*)\)|(?:frozenset|set)?\(\)|character\(0\)", re.S
)
_RECORD = re.compile(rf"\[?\{{\s*(?:{_STRING}|\d+)\s*:")
_WHOLE_FLOAT = re.compile(r"(?<![\w.])(\d+)\.(?!\w)")  # NumPy's '1.'
_BARE_POINT = re.compile(r"\.(?!\w)")  # far quicker to look for


def as_literal(text: str) -> str:
    """The text without the calls that libraries print around their values.

    >>> as_literal("tensor([1, 0], device='cuda:0')"), as_literal("[np.str_('cat'), np.True_]")
    ('[1, 0]', "['cat', True]")
    """
    return _CALL.sub(r"\1\2\3", text) if "(" in text or "np." in text else text


def unwrapped(text: str) -> str:
    """The value inside the printed form of a scalar or a one-element list; any other text as it is.

    >>> [unwrapped(text) for text in ("[1.]", "tensor(0, device='cuda:0')", "['cat']", "[PAD]", "[0, 1]")]
    ['1', '0', 'cat', '[PAD]', '[0, 1]']
    """
    if not text.endswith(("]", ")", "'")):
        return text
    literal = as_literal(text)
    wrapped = literal != text or text.startswith(("[", "b'")) or text.endswith(",)")
    found = _SCALAR.fullmatch(literal) if wrapped else None
    return found[1] or found[2][1:-1] or text if found else text


def printed_items(text: str) -> list[str] | set[str] | None:
    """The items of a printed list, tuple, array or set, with '' for a missing one. None for any other text.

    >>> printed_items("[0.9 0.1]"), printed_items("('cat', 'dog')"), printed_items("cat")
    (['0.9', '0.1'], ['cat', 'dog'], None)
    """
    if not (bracketed := _BRACKETED.fullmatch(as_literal(text))):
        return None
    inner = bracketed[1] or bracketed[2] or bracketed[3] or ""
    values = [a or b for a, b in _QUOTED.findall(inner)]
    if not values:
        inner = _WHOLE_FLOAT.sub(r"\1", inner) if _BARE_POINT.search(inner) else inner
        inner = inner.strip().removesuffix(",")
        bare = SEPARATOR.split(inner) if SEPARATOR.search(inner) else inner.split()
        values = ["" if value.strip() in ("None", "null", "nan", "NaN") else value for value in bare]
    return set(values) if bracketed[0].startswith("{") else values


def printed_list(value: object) -> list[str] | None:
    """The items, if the value is text that prints a list, tuple or array of several."""
    items = printed_items(value.strip()) if isinstance(value, str) and not is_printed_record(value) else None
    return items if isinstance(items, list) and len(items) > 1 else None


def is_printed_list(value: object) -> bool:
    return printed_list(value) is not None


def is_printed_record(value: object) -> bool:
    """Whether the value is text that prints a dict or a JSON object, or a list of those."""
    return isinstance(value, str) and _RECORD.match(value) is not None
