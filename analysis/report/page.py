"""Blocks as HTML, and a whole report as the files that make it up."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from analysis.present import figures
from analysis.present.blocks import Block, Picture, Table, Text
from analysis.present.html import templates
from analysis.present.render import as_csv, as_markdown, csv_file, escaped
from analysis.questions.listings import command as listings
from analysis.questions.listings import view as listing_views
from analysis.questions.overview.command import MOST_SHIPS
from analysis.questions.overview.view import ships as described
from analysis.report.parts import RECOMMENDED, Section
from analysis.report.result import Finding
from analysis.report.study import Study
from analysis.report.terms import glossary
from sim import VERSION
from sim.core.dice import DICE_VERSION
from sim.scenario.settings.fields import written
from sim.scenario.wording.scenes import setting

ON_THE_FIRST_SCREEN = 3  # findings
_OF_SCRIPTS = ("matchups", "profiles")


def _source(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _drawn(sections: Iterable[Section]) -> dict[str, bytes]:
    return {
        f"{s.name}-{b.name}": figures.image(b)
        for s in sections
        for b in s.blocks
        if isinstance(b, Picture)
    }


def _page(title: str, sections: Sequence[Section], images: Mapping[str, bytes], **more: Any) -> str:
    sources = {name: _source(svg) for name, svg in images.items()}
    return (
        templates()
        .get_template("page.html")
        .render(title=title, sections=sections, sources=sources, **more)
    )


def page(title: str, blocks: list[Block]) -> str:
    """One result, as a page that stands alone."""
    sections = [Section("result", "", blocks)]
    return _page(title, sections, _drawn(sections), subtitle="")


def fragment(answer: list[Block], details: list[Block], unfolded: bool) -> str:
    """One result for a notebook: its answer and its first picture, with the other tables folded."""
    first = [each for each in details if isinstance(each, Picture)][:1]
    tables = [each for each in details if isinstance(each, Table) and (unfolded or not each.detail)]
    words = (each for each in details if isinstance(each, Text) and unfolded)
    section = Section("result", "", [*answer, *first, *tables, *words])
    sources = {name: _source(svg) for name, svg in _drawn([section]).items()}
    return (
        templates()
        .get_template("fragment.html")
        .render(section=section, sources=sources, open_tables=answer + tables * unfolded)
    )


def _method(study: Study) -> Section:
    lab, scenario = study.lab, study.lab.scenario
    featured = [ship.name for side in study.featured.sides for ship in side.ships]
    rules, ships = listings.rules(scenario), listings.ships(scenario, [*scenario.roster, *featured])
    size = (
        f"enough battles to know its score within {lab.precision:g}"
        if lab.precision
        else f"{lab.battles:,} battles"
    )
    switches = [
        [s["name"], written(rules["rules"][s["name"]]), written(s["default"]), s["meaning"]]
        for s in rules["switches"]
    ]
    blocks: list[Block] = [
        Text(
            f"Made by weathergage {VERSION}, with dice version {DICE_VERSION} and seed {lab.seed}. Each matchup had {size}, unless its "
            "table says otherwise. "
            "In the table of matchups, b against a is read from a against b where the rules favour neither seat, "
            "so the matrix command, which plays both, may differ within the error. "
            "Ranges are 95% intervals: they cover the luck of the dice, not whether players act as these strategies do."
        ),
        *(
            [Text(f"Here the goal is {scenario.goal}, which changes what a score counts.")]
            if scenario.goal != "score"
            else []
        ),
        *([Text(setting(study.featured))] if scenario.settings.scene else []),
        *(Text(note, "note") for note in dict.fromkeys(study.results.notes)),
        listing_views.ships(ships)[0],
        listing_views.rules(rules)[1],
        Table(
            "rules",
            "The rules in force",
            ("switch", "value", "default", "meaning"),
            switches,
            detail=True,
        ),
    ]
    return Section("method", "Behind the numbers", blocks)


def _items(found: Sequence[Finding]) -> list[Block]:
    return [Text(f["text"], "item", link=f"#{f['figure']}", command=f["command"]) for f in found]


def laid_out(study: Study, sections: Sequence[Section], found: Sequence[Finding]) -> list[Section]:
    """In the order of reading: the first answers, strong play, what to do, and then the scripts."""
    scenario, named = study.lab.scenario, {each.name: each for each in sections}
    sheets = (scenario.settings.ship(name) for name in scenario.roster[:MOST_SHIPS])
    ships = described(scenario.system, [{"name": each.name, **each.written} for each in sheets])
    first = named.pop("overview", Section("overview", "", ships))
    last = named.pop("recommended", None)
    words = list(takewhile(lambda each: isinstance(each, Text), first.blocks))
    broken = _items(found[:ON_THE_FIRST_SCREEN]) or [
        Text("Nothing stands out in the sections that this study asks for.")
    ]
    if (advice := study.results.recommendation) and advice.holds:
        broken.append(Text("Further down are house rules to play with.", link="#recommended"))
    blocks = [*words, Text("What is broken?", "heading"), *broken, *first.blocks[len(words) :]]
    more = [Section("findings", "Also found", _items(found[ON_THE_FIRST_SCREEN:]))]
    scripted = [named.pop(name) for name in _OF_SCRIPTS if name in named]
    ordered = [
        replace(first, blocks=blocks),
        *more,
        *named.values(),
        last,
        *scripted,
        _method(study),
    ]
    shown = [each for each in ordered if each and each.blocks]
    terms = glossary((block for each in shown for block in each.blocks), scenario)
    return [*shown, Section("glossary", "Glossary", list(terms))]


def report_files(study: Study, sections: Sequence[Section], rules: str) -> dict[str, bytes]:
    """By path within the report's folder, with the page last. `rules` is the file to recommend."""
    images = _drawn(sections)
    files = {f"figures/{name}.svg": svg for name, svg in images.items()}
    for section in sections:
        for table in (each for each in section.blocks if isinstance(each, Table) and each.rows):
            text = as_csv(table.flat(), digits=6)
            files[f"tables/{section.name}-{table.name}.csv"] = csv_file(text)
    title, subtitle = study.plan.title, study.lab.scenario.system.title
    if rules:
        files[RECOMMENDED] = rules.encode()
        file = Text(rules.strip(), "log")
        sections = [
            replace(each, blocks=[*each.blocks, file]) if each.name == "recommended" else each
            for each in sections
        ]
    parts = [
        f"# {escaped(title)}",
        "The whole report is [index.html](index.html). Its tables are in [tables](tables).",
    ]
    files["summary.md"] = "\n\n".join([*parts, *map(as_prose, sections)]).encode() + b"\n"
    files["index.html"] = _page(title, sections, images, subtitle=subtitle).encode()
    return files


def as_prose(section: Section) -> str:
    """Its words in Markdown, with its figures as the files beside it."""
    parts = [f"## {escaped(section.title)}"] if section.title else []
    for block in section.blocks:
        if isinstance(block, Text):
            words = as_markdown([block], "### " if section.title else "## ").rstrip()
            file = block.link * (not block.link.startswith("#"))
            parts.append(words + (f" [{file}]({file})" if file else ""))
        elif isinstance(block, Picture):
            parts.append(f"![{escaped(block.title)}](figures/{section.name}-{block.name}.svg)")
    return "\n\n".join(parts)
