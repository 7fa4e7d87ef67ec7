"""The metric reference, made from the catalogue."""

from __future__ import annotations

from ...metrics import formula
from ...metrics.catalogue import FAMILIES, Query
from ...metrics.entry import Metric
from ...metrics.score_names import SCORE_METRICS, ScoreQuery
from .. import formulas
from ..document import Block, Document, Heading, Points, Step, Text
from ..voice import Voice, capital


def _describe(entry: Metric, voice: Voice) -> str:
    parts = [voice("reference.entry", name=entry.name, title=voice.entry(entry))]
    for key, text in (("class", entry.formula), ("overall", entry.overall)):
        if text:
            parts.append(
                voice(
                    f"reference.{key}", formula=formulas.write(Step(formula.parse(text), {}), formulas.TEXT)
                )
            )
    low, high = (f"{end:.4g}".replace("inf", "∞") for end in entry.range)
    parts.append(voice(f"reference.range_{entry.better or 'neither'}", low=low, high=high))
    parts += [voice("reference.no_interval")] * (not entry.estimate)
    parts += [voice("reference.aliases", names=voice.series(entry.aliases))] * bool(entry.aliases)
    return voice.join([*parts, voice("reference.source", source=entry.source) if entry.source else ""])


def _terms(entries: list[Metric], voice: Voice) -> list[str]:
    texts = [text for entry in entries for text in (entry.formula, entry.overall) if text]
    names = dict.fromkeys(name for text in texts for name in formula.names(formula.parse(text)))
    return [
        voice("explain.term", name=name, meaning=voice(f"quantity.{name}"))
        for name in names
        if voice.has(f"quantity.{name}")
    ]


def _scored(name: str, voice: Voice) -> str:
    title = voice(f"scored.{name}.title", k="K")
    aliases = SCORE_METRICS.get(name, ("top_2_accuracy", "top_5_accuracy"))
    return voice.join(
        [
            voice("reference.entry", name=name, title=title),
            voice("reference.aliases", names=voice.series(aliases)),
        ]
    )


def reference_document(voice: Voice) -> Document:
    blocks: list[Block] = [Text(voice("reference.about"))]
    for family, entries in FAMILIES.items():
        blocks += [
            Heading(voice(f"reference.family_{family}")),
            Points([_describe(entry, voice) for entry in entries]),
        ]
    blocks += [
        Heading(voice("title.scores")),
        Points([_scored(name, voice) for name in (*SCORE_METRICS, "top_k_accuracy")]),
    ]
    every = [entry for entries in FAMILIES.values() for entry in entries]
    return Document(
        voice("reference.title"), [*blocks, Heading(voice("reference.terms")), Points(_terms(every, voice))]
    )


def entry_document(query: Query | ScoreQuery, voice: Voice) -> Document:
    title = capital(voice.metric(query.name))
    if isinstance(query, ScoreQuery):
        return Document(title, [Text(_scored(query.base, voice))])
    return Document(title, [Text(_describe(query.metric, voice)), Points(_terms([query.metric], voice))])
