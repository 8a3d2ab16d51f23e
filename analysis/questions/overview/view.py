"""The result of `overview`, for a reader who has seen nothing else."""

from collections.abc import Sequence
from statistics import fmean

from analysis.present import scene as scenes
from analysis.present.blocks import Bars, Block, Picture, Table, Text, share
from analysis.present.expert import good_to
from analysis.present.flaws import Roster
from analysis.questions.overview.broken import broken, is_even, standings
from analysis.questions.overview.result import Answer, OverviewResult
from analysis.results import BattleResult, Estimate
from analysis.stats.estimates import estimate
from analysis.stats.margins import margins_in, widest
from sim.core.driver import SIDES, SideKey
from sim.scenario.matchup import Matchup, Written
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.wording.names import the
from sim.scenario.wording.scenes import setting
from sim.scenario.wording.words import capital, listed, per_cent
from sim.system import System, system_named

_MOST_NAMED = 4  # ships, beyond which an answer gives means
_NOTABLE = 0.1  # of battles that nobody wins
_OFTEN = 0.05
_WINS = "wins"


def ships(system: System, rows: Sequence[Written]) -> list[Block]:
    roster = Roster.of(system, rows)
    return [
        Text("The ships", "heading"),
        *(Text(roster.described(each["name"]) + _aboard(each), "item") for each in rows),
    ]


def _aboard(ship: Written) -> str:
    names = [each["name"] for each in ship.get(CHARACTERS, ())]
    return f" Aboard, with skills of their own: {listed(names)}." if names else ""


def wins(answer: Answer, feat: str) -> dict[str, dict[str, Estimate]]:
    """Each ship's against each. Where the sides want different things, only as side a.

    Where the scene names a feat, such as getting away, it counts no other way to win.
    """
    found: dict[str, dict[str, Estimate]] = {}
    step = -1 if is_even(answer) else 2
    for cell in answer["cells"]:
        names = [cell[key].rpartition(":")[0] for key in SIDES]
        for key, own, other in list(zip(SIDES, names, names[::-1], strict=True))[::step]:
            found.setdefault(own, {})[other] = _done(cell, key, feat)
    return found


def _done(cell: BattleResult, key: SideKey, feat: str) -> Estimate:
    if feat == _WINS:
        return cell["rates"][key]
    done = scenes.feats(cell, Matchup.from_dict(cell), SIDES.index(key))
    return done.get(feat) or scenes.share_of(cell, 0)


def _otherwise(answer: Answer) -> list[str]:
    """How side a wins without the feat, where it often does."""
    if (feat := _feat(answer)) == _WINS or is_even(answer):
        return []
    found = [
        (
            rate["value"],
            f"{the(cell['a'].rpartition(':')[0])} {words} {per_cent(rate['value'])} of the time",
        )
        for cell in answer["cells"]
        for words, rate in scenes.feats(cell, Matchup.from_dict(cell), 0).items()
        if words != feat and rate["value"] >= _OFTEN
    ]
    said = [text for _, text in sorted(found, reverse=True)[:_MOST_NAMED]]
    return [f"Besides that, {listed(said)}."] if said else []


def _matchup(answer: Answer) -> Matchup:
    return Matchup.from_dict(answer["cells"][0])


def _feat(answer: Answer) -> str:
    scene = _matchup(answer).scene
    return (scene and scene.a_feat) or _WINS


def _mean(rates: Sequence[Estimate]) -> Estimate:
    """They share their dice, so their errors may not cancel."""
    return estimate(
        *(
            fmean(each)
            for each in zip(*((r["value"], r["low"], r["high"]) for r in rates), strict=True)
        )
    )


def _answer(answer: Answer) -> str:
    feat = _feat(answer)
    if all(scenes.forgone(cell, Matchup.from_dict(cell), 0) for cell in answer["cells"]):
        return f"Hardly any ship {feat}: each chooses to fight instead. {_rates(answer, _WINS, [])}"
    return _rates(answer, feat, _otherwise(answer))


def _rates(answer: Answer, feat: str, otherwise: Sequence[str]) -> str:
    rates, even = wins(answer, feat), is_even(answer)
    means = {name: _mean(list(own.values())) for name, own in rates.items()}
    ranked = sorted(means, key=lambda name: -means[name]["value"])
    if len(ranked) > _MOST_NAMED:
        each = listed([f"{the(name)} {per_cent(means[name]['value'])}" for name in ranked])
        on_average = f"Against the others on average, each {feat} this often: {each}."
        return " ".join([on_average, *otherwise])
    said = []
    for at, name in enumerate(ranked):
        rivals = [each for each in ranked[at * even :] if each in rates[name]]
        against = [
            f"{per_cent(rates[name][each]['value'])} of the time against {the(each)}"
            for each in rivals
        ]
        against[1:] = [each.replace(" of the time", "", 1) for each in against[1:]]
        said += [f"{capital(the(name))} {feat} {listed(against)}."] if rivals else []
    said += otherwise
    draws = max(1 - sum(cell["rates"][key]["value"] for key in SIDES) for cell in answer["cells"])
    return " ".join(
        said + ([f"Up to {draws:.0%} of these are won by nobody."] if draws >= _NOTABLE else [])
    )


def answers(data: OverviewResult, with_margins: bool = False) -> list[Block]:
    """Each scene has its own margin, as one may be far wider than another."""
    system = system_named(data["system"])
    assert system.scenes
    blocks = list[Block]()
    for each in data["answers"]:
        _, _, rules = setting(
            matchup := _matchup(each), ("the first side", "the second side")
        ).partition(f"{matchup.scene and matchup.scene.question} ")
        margin = widest(margins_in(each))
        blocks += [
            Text(each["question"], "heading"),
            Text(_answer(each) + (good_to({"margin": margin}) if with_margins else "")),
            Text(
                system.scenes.plainly.get(each["scene"], "").format(matchup.rules.max_rounds)
                or rules,
                "aside",
            ),
        ]
    return blocks


def evidence(data: OverviewResult) -> list[Block]:
    names = [each["name"] for each in data["roster"]]
    cells = [c for a in data["answers"] for c in a["cells"]]
    series = {
        _feat(each) + f" a {each['scene']}" * is_even(each): [
            _mean(list(own[name].values())) for name in names
        ]
        for each in data["answers"]
        for own in [wins(each, _feat(each))]
    }
    chart = Bars(names, series, "on average, against the others", shares=True, numbered=True)
    solved = sum(_is_solved(cell["strategies"]["a"]) for cell in cells)
    how = "cannot be bettered" if solved == len(cells) else "is strong, but not perfect"
    rows = [
        [
            each["scene"],
            cell["a"],
            cell["b"],
            *(share(cell["rates"][key]) for key in (*SIDES, "stalemate")),
        ]
        for each in data["answers"]
        for cell in each["cells"]
    ]
    fleet = Roster.of(system_named(data["system"]), data["roster"])
    return [
        *(
            fleet.picture(
                each["scene"], f"Ship against ship, in a {each['scene']}", standings(each)
            )
            for each in filter(is_even, data["answers"])
        ),
        Picture("overview", "How each ship fares", chart, narrow=True),
        Text(
            f"The computer played each pair {min(cell['battles'] for cell in cells):,} times, with play on "
            f"both sides that {how}. Thin lines show how far the dice could have misled us.",
            "note",
        ),
        Table(
            "overview",
            "Each of those pairs",
            ("scene", "a", "b", "a wins", "b wins", "stalemate"),
            rows,
            detail=True,
        ),
    ]


def _is_solved(strategy: Written) -> bool:
    return "networks" not in strategy and "coarse" not in strategy


def roster(data: OverviewResult) -> list[Block]:
    return ships(system_named(data["system"]), data["roster"])


def what_is_broken(data: OverviewResult) -> list[Block]:
    found: list[Block] = [Text(each.text, "item") for each in broken(data)]
    has_costs = any(each["cost"] is not None for each in data["roster"])
    sound = "No class is dominant or hopeless in a fight"
    sound += ", and none is too good for its cost." if has_costs else "."
    return [Text("What is broken?", "heading"), *(found or [Text(sound)])]


def answer(data: OverviewResult) -> list[Block]:
    return [*answers(data, with_margins=True), *what_is_broken(data)]


def details(data: OverviewResult) -> list[Block]:
    return [*roster(data), *evidence(data)]
