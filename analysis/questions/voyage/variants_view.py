"""The results of `compare` and `sweep`, for a voyage."""

from collections.abc import Mapping, Sequence
from typing import Any

from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Label,
    Picture,
    Table,
    Text,
    gap,
    rounded,
    score,
    share,
)
from analysis.present.expert import skill_note
from analysis.present.sentences import change_cell, in_points, names_in
from analysis.questions.compare.answer import name_in_words
from analysis.questions.voyage.result import About, CompareResult, Odds, SweepResult, VariantResult
from analysis.questions.voyage.words import leg_named
from analysis.results import DECIDED
from sim.scenario.wording.names import Named
from sim.scenario.wording.settings import key_in_words, settings_in_words, value_in_words
from sim.scenario.wording.words import per_cent, plural, some_of
from sim.system import system_named

_VERDICTS = {"helps a": "helps the party", "helps b": "hurts the party"}
_MOST_DRAWN = 24


def _party(data: About) -> str:
    named = Named.labelled(data["a"], names_in(data))
    return named.playing(named.subject)


def _notes(data: About) -> list[Block]:
    return [] if data["skill"] is None else [Text(skill_note(data["skill"]), "note")]


def _worst(odds: Odds) -> str:
    worst = max(odds["legs"], key=lambda leg: leg["ends"]["value"])
    return leg_named(worst) if worst["ends"]["value"] else "-"


def _named(data: About, variant: VariantResult) -> str:
    return name_in_words(variant["name"], variant["set"], system_named(data["system"]))


def _verdict(variant: VariantResult) -> Label:
    return Label(variant["verdict"], _VERDICTS.get(variant["verdict"], variant["verdict"]))


def compare(data: CompareResult) -> list[Block]:
    baseline = data["baseline"]
    variants = sorted(
        data["variants"],
        key=lambda v: (v["verdict"] not in DECIDED, -abs(v["difference"]["value"])),
    )
    top, was = variants[0], per_cent(baseline["score"]["value"])
    lead = f"As the voyage stands, {_party(data)} gets through {was} of the time."
    if top["verdict"] in DECIDED:
        now = per_cent(top["result"]["score"]["value"])
        moved = (
            f"{now} of the time, and not {was}"
            if now != was
            else f"{in_points(0)} {'more' if top['difference']['value'] > 0 else 'less'} often than its usual {was}"
        )
        lead = f"{'The largest change: with' if variants[1:] else 'With'} {_named(data, top)}, {_party(data)} gets through the night {moved}."
    elif variants[1:]:
        lead = f"Every variant is too close to call. {lead}"
    else:
        lead = f"With {_named(data, top)}, it is too close to call whom that helps. {lead}"
    rows: list[list[object]] = [
        ["the voyage as it stands", rounded(baseline["score"]), None, _worst(baseline), ""]
    ]
    rows += [
        [
            _named(data, each),
            rounded(each["result"]["score"]),
            change_cell(baseline["score"], each["result"]["score"], each["difference"]),
            _worst(each["result"]),
            _verdict(each),
        ]
        for each in variants
    ]
    idle = [_named(data, each) for each in variants if not each["came_into_play"]]
    warning = Text(
        f"Warning: with {some_of(idle, 5, 'or')}, no voyage went differently.", "warning"
    )
    columns = ("with", "gets through", "change", "most often ends at", "verdict")
    return [
        Text(lead, "lead"),
        *([warning] if idle else []),
        Table(ANSWER, f"Over {plural(baseline['battles'], 'voyage')} each", columns, rows),
        *_notes(data),
    ]


def _by_leg(heading: str, rows: Sequence[tuple[object, Odds]]) -> Table:
    legs = [f"leg {leg['number']}" for leg in rows[0][1]["legs"]]
    passed = [[name, *(share(leg["passed"]) for leg in each["legs"])] for name, each in rows]
    return Table("legs", "The chance of getting past each leg", (heading, *legs), passed)


def compare_details(data: CompareResult) -> list[Block]:
    variants = data["variants"]
    names = [Label(each["name"], _named(data, each)) for each in variants]
    differences = {"difference": [each["difference"] for each in variants]}
    chart = Bars(
        list(map(str, names)), differences, "change in the chance of getting through", line=0
    )
    rows = [
        [name, score(each["result"]["score"]), gap(each["difference"]), _verdict(each)]
        for name, each in zip(names, variants, strict=True)
    ]
    results = zip(names, (each["result"] for each in variants), strict=True)
    return [
        Picture("variants", "What each change is worth over the night", chart),
        Table(
            "compare_voyage",
            "With 95% intervals",
            ("variant", "score", "difference", "verdict"),
            rows,
        ),
        _by_leg("variant", [("baseline", data["baseline"]), *results]),
        Text(
            "Differences are on the same dice. Their intervals hold together 95% of the time, and include the margin of strong play.",
            "note",
        ),
    ]


def _told(data: About, values: Mapping[str, Any]) -> str:
    return settings_in_words(values, system_named(data["system"]))


def sweep(data: SweepResult) -> list[Block]:
    points, system = data["points"], system_named(data["system"])
    low, *_, high = sorted([points[0], *points], key=lambda each: each["score"]["value"])
    least, most = (per_cent(each["score"]["value"]) for each in (low, high))
    span = f"runs from {least}, with {_told(data, low['set'])}, to {most}, with {_told(data, high['set'])}"
    rows = [
        [
            *(value_in_words(v, k, system) for k, v in each["set"].items()),
            rounded(each["score"]),
            _worst(each),
        ]
        for each in points
    ]
    columns = (
        *(key_in_words(key, system) for key in data["vary"]),
        "gets through",
        "most often ends at",
    )
    return [
        Text(
            f"The chance that {_party(data)} gets through the night {span if least != most else f'stays at {least}'}.",
            "lead",
        ),
        Table(ANSWER, f"Over {plural(points[0]['battles'], 'voyage')} each", columns, rows),
        *_notes(data),
    ]


def sweep_details(data: SweepResult) -> list[Block]:
    points = data["points"]
    names = [_told(data, each["set"]) for each in points]
    scores = {"gets through": [each["score"] for each in points[:_MOST_DRAWN]]}
    chart = Bars(
        names[:_MOST_DRAWN], scores, "the chance of getting through", shares=True, numbered=True
    )
    rows = [[*each["set"].values(), score(each["score"])] for each in points]
    title = "The night's chance" + (
        f", at the first {_MOST_DRAWN} points" if points[_MOST_DRAWN:] else ""
    )
    return [
        Picture("sweep", title, chart),
        Table("sweep_voyage", "With 95% intervals", (*data["vary"], "score"), rows),
        _by_leg("with", list(zip(names, points, strict=True))),
    ]
