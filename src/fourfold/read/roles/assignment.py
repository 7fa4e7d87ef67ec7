"""Which column, of which file, plays each role, and whether several files add up or are joined."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from ...core.errors import InputError, listing, quote
from ..joins.ids import Id, has, id_columns, refuse_duplicates
from ..joins.join import join, settle
from ..joins.stack import Stack
from ..table import Table
from . import label_columns as find
from .provenance import kind, note_columns
from .truth_file import by_path, weigh
from .usual_names import OTHER, VAGUE, holds_scores, is_id, is_role, rank


class TableColumn(NamedTuple):
    """A column of a table."""

    table: Table
    name: Hashable


class Request(NamedTuple):
    """The user's name for each role's column, or None to find it. An `optional` role may stay absent."""

    roles: Mapping[str, Hashable]
    optional: Collection[str] = ()
    id: Id = None

    @property
    def answers(self) -> list[str]:
        """The roles for what a model gave, which must be there."""
        return [role for role in self.roles if _is_answer(role) and role not in self.optional]

    def named_in(self, table: Table) -> dict[str, TableColumn]:
        """The named roles whose columns the table has."""
        named = {role: name for role, name in self.roles.items() if name is not None and has(table, name)}
        return {role: TableColumn(table, table.column(name, kind(role))) for role, name in named.items()}

    def taken_in(self, table: Table, found: Mapping[str, TableColumn]) -> set[Hashable]:
        """The columns that no guess may take. Results can be grouped by their own labels, or show them."""
        own = {x.name for role, x in found.items() if x.table is table and kind(role) not in ("by", "show")}
        return own.union(id_columns(table, self.id, required=False))

    def found_in(self, table: Table) -> dict[str, TableColumn]:
        """The roles whose columns the table has, by the user's name or by a usual one."""
        sought = [role for role in OTHER if role in self.roles and role not in self.optional]
        return _with_usual(self, dict.fromkeys(sought, table), self.named_in(table))

    def is_whole(self, table: Table) -> bool:
        """Whether the table has the truth and every model's answers, each in a column of its own."""
        sought, found = ["truth", *self.answers], self.found_in(table)
        return all(role in found for role in sought) and found["truth"] not in map(found.get, self.answers)


def _is_answer(role: str) -> bool:
    return kind(role) in ("pred", "score")


def assign(table: Table, request: Request) -> tuple[Table, dict[str, Hashable]]:
    """The table to read and each role's column in it. Its notes then say which those are."""
    parts = table.parts if isinstance(table, Stack) and not table.whole else [table]
    names: dict[str, Hashable]
    if len(parts) > 1 and "truth" in request.roles and (sides := _sides(parts, request)):
        sides = settle(sides, request.id)
        names = {role: (sides.index(x.table), x.name) for role, x in _across(sides, request).items()}
        table = join(sides, request.id, [names[x] for x in names if x == "truth" or _is_answer(x)])
    else:
        names = {role: source.name for role, source in _within(table, request).items()}
        refuse_duplicates(table, request.id)
    names = {role: names[role] for role in request.roles if role in names}
    note_columns(table, names)
    return table, names


def _with_usual(
    request: Request, tables: Mapping[str, Table], named: dict[str, TableColumn]
) -> dict[str, TableColumn]:
    """`named`, and the truth and the predictions where they have a usual name in their `tables`."""
    guessed = [role for role in tables if request.roles[role] is None]
    found = {role: named[role].name if role in named else None for role in tables}
    found |= {role: find.guess(tables[role], role, request.taken_in(tables[role], named)) for role in guessed}
    if len(found) == 2 and guessed and None in found.values():
        found |= find.twins(tables, found, request.taken_in(tables["pred"], named) - {found["pred"]})
    for role in guessed if len(found) == 2 and None not in found.values() else ():
        table, other = tables[role], tables[OTHER[role]].peek(found[OTHER[role]])
        found[role] = name = find.spelt_like(table, role, found[role], other)
        # Beside scores, 'response' is as often the text that was classified as an answer.
        doubtful = role in request.optional and rank(name, role) == VAGUE
        if doubtful and not find.shares_classes(table.peek(name), other):
            found[role] = None
    return named | {
        role: TableColumn(tables[role], found[role]) for role in guessed if found[role] is not None
    }


def _within(table: Table, request: Request) -> dict[str, TableColumn]:
    """Each role's column in one table."""
    named = {
        r: TableColumn(table, table.column(x, kind(r))) for r, x in request.roles.items() if x is not None
    }
    found = _with_usual(request, {role: table for role in OTHER if role in request.roles}, named)
    if missing := [role for role in request.roles if role not in found and role not in request.optional]:
        raise find.not_found(table, missing)
    return found


def _sides(parts: Sequence[Table], request: Request) -> list[Table]:
    """The tables to join, with the truth first. There are none where the files add up."""
    whole = [part for part in parts if request.is_whole(part)]
    if len(whole) == len(parts):
        return []
    named = {part: request.named_in(part) for part in parts}
    for part in parts if whole and request.id is None else ():
        if part not in whole and named[part].keys() <= named[whole[0]].keys():
            raise InputError(
                f"{whole[0].name} has the truth and the predictions, but {part.name} does not: its columns "
                f"are {listing(part.columns, 20)}. To add the files up, name their columns alike; to join "
                "them, pass id=."
            )
    # A name that is every file's only column, as 0 is in lists with no header, tells none apart.
    lone = all(sum(not is_id(name) for name in part.columns) == 1 for part in parts)
    answers = [request.roles[x] for x in request.answers if not (lone and all(x in named[p] for p in parts))]
    evidence, scored = {}, []
    for part, path in zip(parts, by_path([part.name for part in parts]), strict=True):
        taken = request.taken_in(part, {role: x for role, x in named[part].items() if not _is_answer(role)})
        if whole or len(parts) > 2:  # a file may be there only for its groups
            taken |= {x.name for role, x in named[part].items() if kind(role) == "by" and not is_role(x.name)}
        evidence[part] = weigh(part, path, request.roles["truth"], answers, taken)
        scored.append(any(holds_scores(part.peek(name)) for name in part.columns if name not in taken))
    best = max(evidence.values())
    alike = len({x.columns for x in evidence.values()}) == 1 and best.path < 1
    if alike and (best.columns < 0 or (None in answers and all(scored))):
        return []  # shards that all lack one role, which is refused as in a single file
    shards: dict[Hashable, list[Table]] = {}
    for part in sorted(parts, key=evidence.__getitem__, reverse=True):
        shards.setdefault((evidence[part].columns, evidence[part] == best, *named[part]), []).append(part)
    groups = list(shards.values()) if len(shards) > 1 else [list(parts[:1]), list(parts[1:])]
    if request.id is None and len(groups) < len(parts):
        raise InputError(
            "These files do not each hold the truth and the predictions, and shards can be joined only on "
            "a column. Name the columns with truth= and pred=, pass id=, or use compare()."
        )
    return [group[0] if len(group) == 1 else Stack(group) for group in groups]


def _across(sides: Sequence[Table], request: Request) -> dict[str, TableColumn]:
    """Each role's column among tables to be joined. Answers are sought last in the table of the truth."""
    truth, *others = sides
    found = {}
    for role, name in request.roles.items():
        if name is not None:
            order = [*others, truth] if _is_answer(role) else [truth] if role == "truth" else sides
            table = next((table for table in order if table.find(name) is not None), order[0])
            found[role] = TableColumn(table, table.column(name, kind(role)))
    homes = {"truth": truth}
    if "pred" in request.roles:
        # A file that was given for nothing else holds the predictions.
        order = [found["pred"].table] if "pred" in found else _unused(others, found) or [*others, truth]
        homes["pred"] = next((table for table in order if find.candidates(table, "pred")), order[0])
    found = _with_usual(request, homes, found)
    for role, table in homes.items():
        taken = request.taken_in(table, found)
        if role not in found and role not in request.optional:
            trusted = by_path([x.name for x in sides])[sides.index(table)] == (1 if role == "truth" else -1)
            found[role] = TableColumn(table, find.only_column(table, role, taken, trusted))
        elif role not in found and (label := find.guess(table, "truth", taken)) is not None:
            raise InputError(
                f"{quote(label)} in {table.name} may be the predictions, or the truth again. If the "
                f"predictions, pass pred={quote(label)}; to work them out from the scores, pass threshold=."
            )
    if unused := _unused(others, found):
        raise InputError(
            f"No column of {unused[0].name} plays a role; they are {listing(unused[0].columns, 20)}. "
            "Leave the file out, or use compare() for several models."
        )
    return found


def _unused(tables: Sequence[Table], found: Mapping[str, TableColumn]) -> list[Table]:
    used = {source.table for source in found.values()}
    return [table for table in tables if table not in used]
