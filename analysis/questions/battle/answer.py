"""Who wins one matchup, how and why, in a few sentences."""

from collections.abc import Mapping
from typing import cast

from analysis.present import characters, house, scene
from analysis.present.blocks import ANSWER, Block, Table, Text, rounded
from analysis.present.expert import leaning
from analysis.present.scene import WORTH_A_WORD, Played, never
from analysis.present.sentences import captain_note
from analysis.results import BattleResult, Odds, Reading
from analysis.stats.estimates import reach
from analysis.stats.summary import look_up, measure_of, stalled
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import Measured
from sim.scenario.scene.referee import GOT_AWAY
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import capital, listed, per_cent, plural

_EVEN, _CLEAR, _FOREGONE = 0.1, 0.4, 0.95  # leads in the share of wins; and a share


def _opening(data: Odds, name: str, lead: int) -> str:
    own, other = (data["rates"][SIDES[side]] for side in (lead, 1 - lead))
    ahead = own["value"] - other["value"]
    if ahead < _EVEN:
        return f"An even fight: {name} wins"
    if own["low"] <= other["high"]:
        return f"Too few battles to call: {name} wins"
    if own["value"] > _FOREGONE:
        return f"{capital(name)} is all but unbeatable here: it wins"
    return f"{capital(name)} {'is the favourite' if ahead > _CLEAR else 'has the edge'}: it wins"


def _undecided(data: Played, matchup: Matchup) -> list[str]:
    """Under the plain rules a flight is no win, which a table may not mean."""
    endings: Mapping[str, Reading] = data.get("endings", {})
    away = (endings[GOT_AWAY]["value"] or 0.0) if GOT_AWAY in endings else 0.0
    going = max(data["rates"]["stalemate"]["value"] - away, 0)
    rounds = plural(matchup.rules.max_rounds, "round")
    parts = {
        f"{per_cent(going)} of battles are still going after {rounds}": going,
        f"in {per_cent(away)} a ship gets away, which the plain rules count as no win": away,
    }
    return [words for words, rate in parts.items() if rate >= WORTH_A_WORD]


def _plain_verdict(data: Played, matchup: Matchup) -> str:
    pair, wins = SideNames.of(matchup), [data["rates"][key]["value"] for key in SIDES]
    lead = wins.index(max(wins))
    first, second = (pair.introduced(side) for side in (lead, 1 - lead))
    own, other = (per_cent(wins[side]) for side in (lead, 1 - lead))
    rest, both = _undecided(data, matchup), data["rates"]["both_lost"]["value"]
    if both >= WORTH_A_WORD:
        rest.append(f"both are lost in {per_cent(both)}")
    loser = f"{second} wins {other}" if min(wins) else f"{second} {never(data)}"
    if stalled(data["rates"]["stalemate"]["value"]):
        won = (
            f"{first} wins {own}, and {loser}"
            if max(wins)
            else f"neither {first} nor {second} won any"
        )
        return f"Mostly a stalemate: {', and '.join(rest)}. {capital(won)}."
    said = f"{_opening(data, first, lead)} {own} of battles, and {loser}."
    return f"{said} {capital(', and '.join(rest))}." if rest else said


def _fight(data: Played, pair: SideNames) -> str:
    if not (fight := data.get("fight")):
        return ""
    wins = [fight["rates"][key]["value"] for key in SIDES]
    lead = wins.index(max(wins))
    doubt = (fight["margin"] or 0) + reach(fight["rates"][SIDES[lead]])
    return (
        f" If both stand and fight, {pair[lead]} wins {per_cent(wins[lead])} and "
        f"{pair[1 - lead]} {per_cent(wins[1 - lead])}{characters.give_or_take(doubt)}."
    )


def verdict(data: Played, matchup: Matchup) -> str:
    """In a scene's words, if there is one."""
    if matchup.scene:
        return scene.verdict(data, matchup) + scene.why_no_flight(data, matchup)
    return _plain_verdict(data, matchup) + _fight(data, SideNames.of(matchup))


def reasons(data: Played, matchup: Matchup) -> list[Block]:
    pair, metrics = SideNames.of(matchup), cast(BattleResult, data).get("metrics")

    def of(side: int, key: str) -> float:
        found = metrics and look_up(metrics[SIDES[side]], key)
        return (found["value"] or 0.0) if found else 0.0

    endings: Mapping[str, Reading] = data.get("endings", {})
    measured = Measured(
        (pair[0], pair[1]),
        of,
        {key: each["value"] or 0.0 for key, each in endings.items()},
        data.get("single_attack") or (),
        bool(metrics),
    )
    said = " ".join(matchup.system.measures.reasons(measured))
    return [Text(said, is_spare=bool(data.get("characters")))] if said else []


def _lost(data: BattleResult, matchup: Matchup, side: int) -> float:
    """The share of its ships. One that gives up, or that a house rule puts out, counts too."""
    metrics = data["metrics"][SIDES[side]]
    lost = look_up(metrics, "cost.ships") or measure_of(metrics, matchup.system.measures.losses)
    return lost["total"] / (data["battles"] * len(matchup.sides[side].ships))


def _small_table(data: BattleResult, matchup: Matchup) -> Table:
    pair, harm = SideNames.of(matchup), matchup.system.measures.harm
    rows = [
        [
            pair.heading(side),
            rounded(data["rates"][key]),
            rounded(_lost(data, matchup, side)),
            rounded(measure_of(data["metrics"][key], harm)),
        ]
        for side, key in enumerate(SIDES)
    ]
    title = f"Over {plural(data['battles'], 'battle')}, of {plural(round(data['rounds']['mean']), 'round')} on average"
    lost = "is lost" if matchup.is_duel else "share lost"
    return Table(ANSWER, title, ("side", "wins", lost, "hull used up"), rows)


def scene_hint(data: Played, matchup: Matchup) -> list[Block]:
    scenes = matchup.system.scenes
    if matchup.scene or not scenes or not stalled(data["rates"]["stalemate"]["value"]):
        return []
    text = f"--scene says what counts as winning: {listed(list(scenes.built_in), 'or')}."
    return [Text(text, "note", in_browser="")]


def battle(data: BattleResult) -> list[Block]:
    matchup = Matchup.from_dict(data)
    return [
        Text(verdict(data, matchup) + leaning(data, SideNames.of(matchup)), "lead"),
        *reasons(data, matchup),
        *(Text(each, "item") for each in house.verdicts(data)),
        *characters.in_words(data, matchup),
        _small_table(data, matchup),
        *scene_hint(data, matchup),
        *captain_note(data),
    ]
