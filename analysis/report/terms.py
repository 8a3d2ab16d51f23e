"""The meanings of the terms that a report or an answer uses."""

import re
from collections.abc import Iterable

from analysis.present.blocks import Block, Picture, Table, Text
from analysis.present.render import alt_text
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


def glossary(blocks: Iterable[Block], scenario: Scenario) -> list[Text]:
    """In alphabetical order, with any terms that their meanings use."""
    terms = {**_OURS, **scenario.system.report.glossary}
    forms = {
        term: [f" {each}{end} " for each in (term, *_ALSO.get(term, ())) for end in ("", "s", "d")]
        for term in terms
    }
    for each in scenario.strategies.values():
        if each.name not in terms and each.description and not each.untrained:
            terms[each.name], forms[each.name] = each.description, [_spaced(each.name)]

    used, text = list[str](), _spaced(" ".join(map(_words, blocks)))
    while new := [k for k, own in forms.items() if k not in used and any(f in text for f in own)]:
        used, text = used + new, _spaced(" ".join(terms[each] for each in new))
    return [Text(terms[each], "term", term=each) for each in sorted(used, key=str.casefold)]
