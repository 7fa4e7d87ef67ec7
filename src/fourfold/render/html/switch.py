"""The page's one positive class: the control that chooses it, and blocks that follow it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from ..document import Block, ForClasses, Heading, Table, Widget
from ..wrapping import shorten_all

NONE = -1
"""The state in which no class is positive."""
_LONGEST_NAME = 36


def switch(title: str, names: Mapping[int, str], start: int) -> Widget:
    """The control, which stays at the top of the page. `names` are by class index."""
    short = dict(zip(names, shorten_all(list(names.values()), _LONGEST_NAME), strict=True))
    return Widget("switch", {"title": title, "names": short, "start": start})


def by_section(blocks: Iterable[Block]) -> list[tuple[str, list[Block]]]:
    """The blocks under each heading. The first section has no heading."""
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if isinstance(block, Heading):
            sections.append((block.text, []))
        else:
            sections[-1][1].append(block)
    return sections


def by_positive_class(cases: Mapping[int, Sequence[Block]], otherwise: Sequence[Block]) -> Iterator[Block]:
    """Blocks that show each class's case while it is positive, and `otherwise` for any other class.

    Headings, and whatever several cases share, stand on the page once.
    """
    states = [*cases, None]
    sections = [dict(by_section(blocks)) for blocks in (*cases.values(), otherwise)]
    for heading in dict.fromkeys(heading for own in sections for heading in own):
        if heading:
            yield Heading(heading)
        for blocks in zip_longest(*(own.get(heading, ()) for own in sections)):
            yield from _once_each(dict(zip(states, blocks, strict=True)))


def _once_each(blocks: Mapping[int | None, Block | None]) -> Iterator[Block]:
    """Each distinct block with the states that have it. The state None stands for all that are not named."""
    distinct: list[tuple[Block, list[int | None]]] = []
    for state, block in blocks.items():
        if sharing := next((states for other, states in distinct if _same(block, other)), None):
            sharing.append(state)
        elif block is not None:
            distinct.append((block, [state]))
    for block, states in distinct:
        others = None in states
        classes = tuple(x for x in blocks if x is not None and (x in states) != others)
        yield ForClasses(block, classes, others) if classes else block


def _same(block: Block | None, other: Block) -> bool:
    """Tables are also compared as text, since an undefined number is not equal to itself."""
    return block == other or (isinstance(block, Table) and repr(block) == repr(other))
