"""The claim of the rules' author, put to the test: as the rules stand, and then with help."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analysis.present.blocks import Bars, Block, Picture, Table, Text, score, share
from analysis.present.sentences import pair_in
from analysis.questions.matrix.result import MatrixResult, grid
from analysis.report.parts import ClaimTested
from analysis.report.study import Study
from analysis.results import Estimate
from analysis.stats import estimates
from analysis.stats.summary import measure_of, score_of
from sim.errors import InputError
from sim.scenario.matchup import GOALS
from sim.scenario.reporting import Claim
from sim.scenario.wording.words import capital, listed, per_cent

_MOST_SHIPS, _BATTLES = 6, 4000


class _Trial(NamedTuple):
    """One ship against its like, under one of the claim's conditions."""

    ship: str
    scores: list[Estimate]  # for the plan that is claimed to be worse, and then for the others
    pays: bool  # one of the others wins, and surely does better than that plan in its place


def _tried(study: Study, claim: Claim, settings: Mapping[str, object]) -> list[_Trial]:
    scenario, lab = study.lab.scenario.changed(settings), study.lab.at_most(_BATTLES)
    ships = scenario.roster[:_MOST_SHIPS]
    groups = [
        [
            scenario.matchup(f"{ship}:{name}", f"{ship}:{claim.over}", True)
            for name in (claim.over, *claim.favoured)
        ]
        for ship in ships
    ]
    found = []
    for ship, group, tallies in zip(ships, groups, lab.sample(groups, counted=False), strict=True):
        scores = list(map(score_of, group, tallies))
        gains = (estimates.difference(each["joint"], GOALS[group[0].goal]) for each in tallies[1:])
        pairs = zip(scores[1:], gains, strict=True)
        found.append(
            _Trial(ship, scores, any(s["low"] > 0.5 and gain["low"] > 0 for s, gain in pairs))
        )
    return found


def _verdict(words: str, trials: Sequence[_Trial]) -> str:
    paying = [f"the {each.ship}" for each in trials if each.pays]
    whom = (
        "every ship"
        if len(paying) == len(trials)
        else f"{listed(paying)} alone"
        if paying
        else "no ship"
    )
    return f"{words}, the author's plan pays for {whom}."


def _by_experts(study: Study, claim: Claim) -> list[float]:
    """For each condition, the share of battles in which the featured ship's expert takes it up."""
    scenario, ship = study.lab.scenario, study.featured.sides[0].fleet
    if scenario.default != scenario.expert.name:
        return []
    lab = study.lab.at_most(_BATTLES).doing("Trying the claim between experts")
    asked = [scenario.changed(each).matchup(ship, ship, True) for each in claim.trials.values()]
    results = lab.results(lab.each_ready(asked, apart=True))
    return [measure_of(each["metrics"]["a"], claim.taken_up[0])["value"] or 0 for each in results]


def _trials(study: Study, claim: Claim) -> tuple[str, list[Block]]:
    """What it takes, in a sentence; and the evidence."""
    try:
        found = {words: _tried(study, claim, each) for words, each in claim.trials.items()}
        shares = _by_experts(study, claim)
    except InputError as error:
        return "", [Text(f"It could not be tried with other conditions: {error}", "note")]
    best = max(found, key=lambda words: sum(each.pays for each in found[words]))
    takes = "Nothing that was tried makes it pay."
    if any(each.pays for each in found[best]):
        milder = (capital(_verdict(each, found[each])) for each in [*found][: [*found].index(best)])
        takes = " ".join([*milder, f"What it takes: {_verdict(best, found[best])}"])
    said = [capital(_verdict(*each)) for each in found.items()]
    for number, used in enumerate(shares):
        ship = study.featured.sides[0].fleet
        said[number] += f" An expert {ship} {claim.taken_up[1]} in {per_cent(used)} of its battles."
    rows = [
        [words, each.ship, *map(score, each.scores)] for words, own in found.items() for each in own
    ]
    lead = (
        f"What would it take? Here the plan pays if it beats {claim.over}, and does better than {claim.over} would "
        f"in its place. {claim.about_trials}"
    )
    title = (
        f"The claim under other conditions: side a's score against its like playing {claim.over}"
    )
    return takes, [
        Text(lead),
        *(Text(each, "item") for each in said),
        Table(
            "claim_trials",
            title,
            ("condition", "ship", claim.over, *claim.favoured),
            rows,
            detail=True,
        ),
    ]


def claim_tested(study: Study, data: MatrixResult) -> list[Block]:
    claim, scores = study.lab.scenario.system.report.claim, grid(data["cells"])
    if claim is None:
        return []
    pairs = [
        (f"{ship}:{name}", f"{ship}:{claim.over}")
        for ship in study.lab.scenario.roster
        for name in claim.favoured
    ]
    if not (found := [(a, b, scores[a, b]) for a, b in pairs if (a, b) in scores]):
        return []
    held = sum(cell["score"]["low"] > 0.5 for *_, cell in found)
    text = (
        f"The rules' author means that {claim.text}. Ship for ship, {listed(list(claim.favoured), 'or')} "
        f"beats {claim.over} in {held} of {len(found)} matchups, so the claim "
        f"{'holds' if held == len(found) else 'holds only in part' if held else 'does not hold'} with these ships."
    )
    takes, trials = _trials(study, claim) if held < len(found) and claim.trials else ("", [])
    study.results.claim = ClaimTested(text, held == len(found), found[0][:2], takes)
    chart = Bars(
        [pair_in({"a": a, "b": b}, data).title for a, b, _ in found],
        {"score": [cell["score"] for *_, cell in found]},
        "side a's score",
        line=0.5,
    )
    rows = [[a, b, score(cell["score"]), share(cell["stalemate"])] for a, b, cell in found]
    return [
        Text(text),
        Picture("claim", "The author's claim", chart),
        Table("claim", "The author's claim", ("a", "b", "score", "stalemate"), rows, detail=True),
        *trials,
    ]
