"""Explaining each term where a report first has it."""

import re
from collections.abc import Iterator, Sequence

from analysis.present.blocks import Block, Picture, Table, Text
from analysis.present.render import alt_text
from analysis.report.parts import Section
from sim.scenario.scenario import Scenario

_OURS = {
    "side a": "The ship that is named first. The other is side b.",
    "stalemate": "A battle that nobody wins, mostly because the rounds ran out.",
    "score": "A side's share of the wins, with each stalemate or double loss as half. 50%, or 0.5, is even.",
    "expert": "The computer's best play: perfect where a duel is small enough, and else very near it.",
    "script": "A fixed way to play, such as a player might stick to. It is also called a strategy.",
    "good to about": "How far from this figure perfect play might be, in battles out of 100.",
    "slack": "How much more a rival could score by training against that side's play. Near 0 is good.",
}
_ALSO = {"script": ("strategy", "strategies"), "side a": ("side b",)}


def _words(block: Block) -> str:
    """What a reader sees without unfolding anything."""
    if isinstance(block, Text):
        return block.text * (block.style != "log")
    if isinstance(block, Picture):
        return f"{alt_text(block)} {block.labels}"
    assert isinstance(block, Table)
    texts = (each for row in block.rows for each in row if isinstance(each, str))
    return " ".join([block.title, *block.columns, *texts]) * (bool(block.rows) and not block.detail)


def _spaced(text: str) -> str:
    """Its words alone, with a space on both sides of each."""
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def explained(sections: Sequence[Section], scenario: Scenario) -> list[Section]:
    """The same, with the meanings of a block's new terms after it."""
    terms = {**_OURS, **scenario.system.report.glossary}
    forms = {
        term: [f" {each}{end} " for each in (term, *_ALSO.get(term, ())) for end in ("", "s", "d")]
        for term in terms
    }
    for each in scenario.strategies.values():
        if each.name not in terms and each.description and not each.untrained:
            terms[each.name], forms[each.name] = each.description, [_spaced(each.name)]

    def meanings(words: str) -> Iterator[Text]:
        text = _spaced(words)
        found = {
            term: min(text.index(each) for each in own if each in text)
            for term, own in forms.items()
            if any(each in text for each in own)
        }
        for term in found:
            del forms[term]
        for term in sorted(found, key=found.__getitem__):
            yield Text(terms[term], "term", term=term)
        for term in found:
            yield from meanings(terms[term])

    return [
        Section(
            section.name,
            section.title,
            [each for block in section.blocks for each in (block, *meanings(_words(block)))],
            section.command,
        )
        for section in sections
    ]
