"""From tags to entities, under IOB1, IOB2, IOE2, BIOES, BILOU or no prefixes at all."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.errors import InputError, listing, one_of, quote
from ...core.labels import Label
from ...core.mass import Array
from ...core.spelling import word
from .spans import Spans

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
SCHEMES = {
    "IOB1": "BI",
    "IOB2": "BI",
    "IOE2": "IE",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
    "IO": "I",
}
"""Each scheme's prefixes. Tags with no prefix are read as IO: a run of one tag is one entity."""

_OTHER_NAMES = {"BIO": "IOB2", "IOBES": "BIOES", "BILUO": "BILOU", "BIOUL": "BILOU"}
_POSITIONS = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_PREFIXED = re.compile(r"(?P<letter>[BIMELSU])(?:[-_](?P<type>.+))?", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(?P<type>.+)[-_](?P<letter>[BIMELSU])", re.DOTALL)
_UNTYPED = "entity"


def is_tag(text: str) -> bool:
    """Whether this is O or has a scheme's prefix, as in 'B-PER'."""
    return text == "O" or (text[:1] in _POSITIONS and text[1:2] in ("-", "_"))


def split_tag(tag: str) -> tuple[str, str]:
    """The prefix letter and the type of one tag. With no prefix, the letter is I."""
    found = _PREFIXED.fullmatch(tag) if is_tag(tag) else None
    return (found["letter"], found["type"]) if found and found["type"] else ("I", tag)


@dataclass(frozen=True, eq=False)
class Tagging:
    """The tokens of all sentences end to end, each with its position in an entity and its type.

    `type` indexes `types`. `starts` has each sentence's first token, and then the number of tokens.
    `letters` are the prefixes that occur.
    """

    position: Array
    type: Array
    types: Sequence[Label]
    starts: Array
    letters: frozenset[str]

    @classmethod
    def parse(
        cls, tags: Sequence[Label], codes: Array, starts: Array, outside: Label, place: Callable[[int], str]
    ) -> Tagging:
        """From `codes` into `tags`, all of which occur. `place` names a token, for a refusal."""
        inner = [tag for tag in tags if tag != outside]
        parts = _split_all(inner)
        if parts is None:
            odd = next(tag for tag in inner if not is_tag(str(tag)) or tag == "O")
            where = place(int(np.argmax(codes == tags.index(odd))))
            raise InputError(
                f"{where} is tagged {quote(odd)}, which has no prefix, among tags that have one "
                f"({listing([tag for tag in inner if is_tag(str(tag))], 3)}). If it marks tokens outside any "
                f"entity, spell it {quote(outside)} or pass it as background=. If it marks padding in the "
                "truth, pass it as ignore=."
            )
        types = list(dict.fromkeys(kind for _, kind in parts.values()))
        if outside in types:
            raise InputError(
                f"{quote(outside)} is both the tag outside entities and an entity type, in "
                f"{listing([tag for tag in parts if parts[tag][1] == outside])}. Tag those tokens {quote(outside)}."
            )
        number = {kind: at for at, kind in enumerate(types)}
        position = np.array([_POSITIONS[parts[x][0]] if x in parts else OUTSIDE for x in tags], np.int8)
        kind = np.array([number[parts[x][1]] if x in parts else -1 for x in tags], np.int32)
        letters = frozenset(letter for letter, _ in parts.values())
        return cls(position[codes], kind[codes], types, starts, letters)

    def with_types_joined(self, classes: Array) -> Tagging:
        """With the types that share one of `classes` read as one. Those of class -1 stay apart.

        Where no entity opens with B, a change of type is what parts two, so only spellings of one word are joined.
        """
        if len(np.unique(classes)) == len(classes):
            return self
        marked, first = self.openings()[0] > 0, dict[tuple[int, str], int]()
        joined = [
            at if own < 0 else first.setdefault((own, "" if marked else word(kind)), at)
            for at, (kind, own) in enumerate(zip(self.types, classes.tolist(), strict=True))
        ]
        return replace(self, type=np.array([*joined, -1], self.type.dtype)[self.type])

    @cached_property
    def _follows_own_type(self) -> Array:
        """Whether the token before is in the same sentence and of the same entity type."""
        same = np.zeros(len(self.type) + 1, bool)
        same[1:-1] = (self.type[1:] == self.type[:-1]) & (self.type[1:] >= 0)
        same[self.starts] = False
        return same[:-1]

    @cached_property
    def _chunks(self) -> tuple[Array, Array]:
        """The first and last token of each entity as conlleval reads them: any tag can open one."""
        position = self.position
        joined = self._follows_own_type & ((position == INSIDE) | (position == END))
        joined[1:] &= position[:-1] < END
        inner = position != OUTSIDE
        return np.flatnonzero(inner & ~joined), np.flatnonzero(inner & ~np.append(joined[1:], False))

    def openings(self) -> tuple[int, int]:
        """How many entities open with B, and how many with I, where no entity of their type comes just before."""
        first = self._chunks[0]
        opening = self.position[first[~self._follows_own_type[first]]]
        return int((opening == BEGIN).sum()), int((opening == INSIDE).sum())

    def _malformed(self, scheme: str) -> tuple[Array, Array]:
        """For each chunk, whether `scheme` forbids its first tag there, and whether it forbids its last."""
        first, last = self._chunks
        opening, closing = self.position[first], self.position[last]
        fine = np.zeros(len(first), bool)
        if scheme == "IOB1":
            return (opening == BEGIN) & ~self._follows_own_type[first], fine
        marked = {_POSITIONS[letter] for letter in SCHEMES[scheme]}
        return (
            (opening == INSIDE) | (opening == END) if BEGIN in marked else fine,
            closing < END if END in marked else fine,
        )

    def invalid_transitions(self, scheme: str) -> int:
        """The places between two tokens, or at a sentence's edge, where `scheme` forbids the step."""
        (first, last), (opens_badly, ends_badly) = self._chunks, self._malformed(scheme)
        # One step can both cut an entity short and open the next one badly.
        both = ends_badly[:-1] & opens_badly[1:] & (last[:-1] + 1 == first[1:])
        return int(opens_badly.sum() + ends_badly.sum() - (~np.isin(first[1:][both], self.starts)).sum())

    def entities(self, strict_scheme: str | None = None) -> Spans:
        """The entities as conlleval reads them or, given a scheme, only those that seqeval's strict mode keeps."""
        first, last = self._chunks
        if strict_scheme is not None:
            opens_badly, ends_badly = self._malformed(strict_scheme)
            kept = ~(opens_badly | ends_badly)
            if strict_scheme == "IOB1":
                # seqeval skips a misplaced B but keeps the I tags after it, and drops a lone B just before one.
                before = np.append(opens_badly[1:] & (last[:-1] + 1 == first[1:]), False)[: len(first)]
                before &= (self.position[last] == BEGIN) & ~np.isin(last + 1, self.starts)
                first = first + opens_badly
                kept = (first <= last) & ~before
            first, last = first[kept], last[kept]
        sentence = np.searchsorted(self.starts, first, "right") - 1
        offset = self.starts[sentence]
        return Spans(sentence, first - offset, last + 1 - offset, self.type[first], self.types)


def _split_all(tags: Sequence[Label]) -> dict[Label, tuple[str, Label]] | None:
    """Each tag's prefix letter and type, or None where only some of the tags have a prefix."""
    for pattern in (_PREFIXED, _SUFFIXED):
        found = {tag: match for tag in tags if (match := pattern.fullmatch(str(tag)))}
        # 'e-mail' or 'M' by itself is a type; a scheme shows in a capital prefix, or in a B or an I.
        if len(found) == len(tags) and any(is_tag(x[0]) or x["letter"] in "BIbi" for x in found.values()):
            return {tag: (x["letter"].upper(), x["type"] or _UNTYPED) for tag, x in found.items()}
    if any(is_tag(str(tag)) and tag != "O" for tag in tags):
        return None
    return {tag: ("I", tag) for tag in tags}


def choose_scheme(truth: Tagging, pred: Tagging, stated: str | None = None) -> str:
    """The stated scheme, if the tags fit it; or else the one that their prefixes and their use of B show."""
    letters = truth.letters | pred.letters
    if stated is not None:
        name = _OTHER_NAMES.get(str(stated).upper(), str(stated).upper())
        one_of("scheme", name, SCHEMES)
        if extra := letters - set(SCHEMES[name]):
            raise InputError(
                f"scheme={quote(stated)} has no prefix {listing(sorted(extra))}, but the tags do. "
                "Name their scheme, or leave scheme= out."
            )
        return name
    if letters <= {"I"}:
        return "IO"
    if letters <= {"B", "I"}:
        (true_b, true_i), (said_b, said_i) = truth.openings(), pred.openings()
        return "IOB1" if true_i and not true_b and said_b <= said_i else "IOB2"
    return next(
        (name for name in ("IOE2", "BIOES", "BILOU", "BMES") if letters <= set(SCHEMES[name])), "BIOES"
    )
