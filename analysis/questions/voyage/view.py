"""The result of `voyage`."""

from collections.abc import Iterator, Mapping
from typing import Any

from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    rounded,
    share,
)
from analysis.present.expert import LEARNED, experts_note, skill_note
from analysis.present.sentences import in_points, pair_in
from analysis.questions.voyage.advice import LEAST_GAIN, helps
from analysis.questions.voyage.picking import TOLERANCE
from analysis.questions.voyage.result import LegResult, VoyageResult
from analysis.questions.voyage.words import gauge_named, leg_named, rest_in_words
from analysis.results import Reading
from analysis.stats.estimates import reading
from sim.run.sailing import SHIPS
from sim.scenario.voyage.parts import HULL
from sim.scenario.wording.words import capital, listed, per_cent, plural, spaced, spelt
from sim.system import system_named

MARGIN = "The night's chance is good to about {points} in 100."
_SHORT = 5  # legs
_OPTIONAL = "An optional leg is passed by any outcome that leaves the party a ship."
_USUALLY = "That is what strong play usually does. It spends more where it would otherwise lose."
_WASTE = " Ordinary players also spend by mistake."
_PRINTING = "--out night.html writes the pages to print, and --out night.toml the voyage with these enemies."


def purse_of(data: Mapping[str, Any]) -> str:
    voyaging = system_named(data["system"]).voyaging
    return voyaging.purse if voyaging else ""


def party_of(data: VoyageResult) -> str:
    """With how it is played, between commas."""
    first = data["legs"][0]["matchup"]
    own, named = first["strategies"]["a"], pair_in(first).sides[0]
    how = f"playing {spaced(own['name'])}" if "action" in own else "played well"
    return f"{named.subject}, {'with ordinary players' if 'skill' in own else how},"


def enemy_of(leg: LegResult) -> str:
    side = pair_in(leg["matchup"]).sides[1]
    return side.playing(side.some + (f" with {listed(leg['changes'])}" if leg["changes"] else ""))


def the_legs(data: VoyageResult) -> str:
    count, is_begun = len(data["legs"]), data["voyage"]["after"] > 0
    if count == 1:
        return "the last leg" if is_begun else "its one leg"
    return (
        f"the last {spelt(count)} legs"
        if is_begun
        else "both legs"
        if count == 2
        else f"all {spelt(count)} legs"
    )


def verdict(data: VoyageResult) -> str:
    score, worst = data["score"]["value"], max(data["legs"], key=lambda leg: leg["ends"]["value"])
    often = (
        f"{per_cent(score)} of the time"
        if score
        else f"in none of {plural(data['battles'], 'voyage')}"
    )
    said = f"{capital(party_of(data))} gets through {the_legs(data)} {often}."
    if (win := data["win"]) is not None:
        missed = f"No enemies that were tried give {per_cent(win)}, and these come nearest."
        said = f"{missed} {said}" if abs(score - win) > TOLERANCE else said
    if data["legs"][1:] and worst["ends"]["value"]:
        said += f" It most often fails at {leg_named(worst)}: {per_cent(worst['ends']['value'])} of nights end there."
    return said


def where_it_stands(data: VoyageResult) -> str:
    """Empty at the start of a voyage."""
    if not data["voyage"]["after"]:
        return ""
    first = data["legs"][0]
    rest = rest_in_words(system_named(data["system"]), first["rest"], first["gain"])
    return f"{rest} The party begins {leg_named(first)} with {data['start']}."


def _part(leg: LegResult, key: str, whole: int) -> Reading:
    own = leg["going_in"][key]
    ends = (own["value"], own.get("low"), own.get("high"))
    return reading(*(None if each is None else each / max(whole, 1) for each in ends))


def going_in(data: VoyageResult, leg: LegResult) -> dict[str, str]:
    """What it has on average, under the heading for each. One that never varies is left out."""
    found = {HULL: rounded(_part(leg, HULL, leg["whole"][HULL])).value}
    for key in (purse_of(data), SHIPS):
        if any(each["whole"].get(key, 0) > (key == SHIPS) for each in data["legs"]):
            value = leg["going_in"][key]["value"]
            found[gauge_named(key)] = "-" if value is None else f"{value:.1f}".removesuffix(".0")
    return found


def worth_of_planning(data: VoyageResult) -> str:
    if not (planning := data["planning"]):
        return ""
    other = per_cent(planning["heedless"]["value"])
    if not helps(planning):
        is_worse = planning["gain"]["high"] < -LEAST_GAIN
        pays = "does not pay" if is_worse else "gains nothing that we can measure"
        return f"Holding back for later legs {pays}: a party that fights each leg as if it were the last gets through {other} of the time."
    return (
        f"Playing for the whole night is worth {in_points(planning['gain']['value'])}: a party that "
        f"fights each leg as if it were the last gets through {other} of the time."
    )


def assumptions(data: VoyageResult) -> list[str]:
    strategies = (own for leg in data["legs"] for own in leg["matchup"]["strategies"].values())
    skills = {own["skill"] for own in strategies if "skill" in own}
    said = list(map(skill_note, skills))
    if data["perfect"]:
        said.append(
            f"With no slips, the party gets through {per_cent(data['perfect']['value'])} of the time."
        )
    return said + ([_OPTIONAL] if any(leg["optional"] for leg in data["legs"]) else [])


def _title(leg: LegResult) -> str:
    scene = leg["matchup"].get("scene", {}).get("name")
    name = leg["name"] or (spaced(scene) if scene else "battle")
    return f"{leg['number']}. {name}{' (optional)' if leg['optional'] else ''}"


def _is_long(data: VoyageResult) -> bool:
    """So that a terminal drops the advice and the lesser notes before any leg."""
    return len(data["legs"]) > _SHORT


def _advice(data: VoyageResult) -> Iterator[Block]:
    if worth := worth_of_planning(data):
        yield Text(worth, is_kept=not data["advice"])
    yield from (Text(line, "item", is_spare=_is_long(data)) for line in data["advice"])
    if any(leg["whole"].get(purse_of(data)) for leg in data["legs"]) and data["advice"]:
        yield Text(_USUALLY + (_WASTE if data["perfect"] else ""), "aside", is_spare=_is_long(data))


def answer(data: VoyageResult) -> list[Block]:
    legs = data["legs"]
    rows = [
        [
            _title(leg),
            rounded(leg["passed"]),
            rounded(leg["ends"]),
            *going_in(data, leg).values(),
            enemy_of(leg),
        ]
        for leg in legs
    ]
    columns = ("leg", "gets past", "ends here", *going_in(data, legs[0]), "enemy")
    return [
        Text(verdict(data), "lead"),
        *([Text(stands)] if (stands := where_it_stands(data)) else []),
        Table(
            ANSWER,
            "How the party fares, and what it has going into each leg, on average",
            columns,
            rows,
        ),
        *_advice(data),
        *(
            Text(e, "note", is_spare=n > 0 and _is_long(data))
            for n, e in enumerate(assumptions(data))
        ),
        *experts_note(data, LEARNED),
        *(
            [Text(_PRINTING, "note", is_spare=True, in_browser="")]
            if data["win"] is not None
            else []
        ),
    ]


def picture(data: VoyageResult) -> Picture:
    legs, purse = data["legs"], purse_of(data)
    series: dict[str, list[Reading | None]] = {
        "nights that get past": [leg["passed"] for leg in legs],
        "nights that end here": [leg["ends"] for leg in legs],
        f"{HULL}, going in": [_part(leg, HULL, leg["whole"][HULL]) for leg in legs],
    }
    if most := max(leg["whole"].get(purse, 0) for leg in legs):
        series[f"{spaced(purse)}, going in, of {most}"] = [_part(leg, purse, most) for leg in legs]
    unit = "share of all nights, or of the party's full strength"
    chart = Bars(list(map(_title, legs)), series, unit, shares=True, numbered=True)
    return Picture("voyage", "How the night goes", chart)


def details(data: VoyageResult) -> list[Block]:
    legs, system = data["legs"], system_named(data["system"])
    keys = ("reached", "chance", "won", "ends", "passed")
    odds = [
        [
            leg["number"],
            leg["name"],
            leg["matchup"]["b"],
            leg["rest"],
            *(share(leg[k]) for k in keys),
        ]
        for leg in legs
    ]
    gauges = list(dict.fromkeys(key for leg in legs for key in leg["going_in"]))
    left = [[leg["number"], *(amount(leg["going_in"].get(key)) for key in gauges)] for leg in legs]
    rests = (
        Text(f"Before {leg_named(leg)}: {said}", "note")
        for leg in legs
        if (said := rest_in_words(system, leg["rest"], leg["gain"]))
    )
    return [
        picture(data),
        Table(
            "voyage",
            f"Each leg, over {plural(data['battles'], 'voyage')}",
            ("leg", "name", "b", "rest", *keys),
            odds,
        ),
        Table(
            "going_in",
            "What the party has going in, on average",
            ("leg", *map(gauge_named, gauges)),
            left,
        ),
        Text(
            "A leg's chance and its wins are among the voyages that reach it. Passed counts all the legs before it too.",
            "note",
        ),
        *rests,
    ]
