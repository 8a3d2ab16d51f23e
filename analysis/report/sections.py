"""Running a study: each section of the report, as results and as blocks."""

from collections.abc import Callable
from dataclasses import replace

from analysis.present.blocks import Bars, Block, Picture, Table, Text
from analysis.questions.advise import exact, exact_view
from analysis.questions.advise.command import ADVISE
from analysis.questions.battle.command import BATTLE
from analysis.questions.compare.command import COMPARE
from analysis.questions.overview.command import OverviewRequest
from analysis.questions.overview.command import overview as first_questions
from analysis.questions.overview.view import answers, evidence, roster
from analysis.questions.sensitivity.command import AUDIT, SWEEP, WEIGHTS
from analysis.questions.tune.command import TUNE
from analysis.questions.worth.command import WORTH
from analysis.report.matchups import matchups
from analysis.report.parts import Section, is_unscripted
from analysis.report.profiles import profiles
from analysis.report.recommended import recommended
from analysis.report.study import Study
from sim.commands import TryInstead
from sim.errors import InputError
from sim.scenario.strategy.lists import DEFAULT
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import capital, listed

_TIP_COUNTS = 5
SIDE_QUESTION = 20_000


def overview(study: Study) -> Section | None:
    scenes = study.lab.scenario.system.scenes
    if not (scenes and scenes.headlines):
        return None
    study.results.overview = data = first_questions(study.lab, OverviewRequest())
    study.results.notes += data["notes"]
    return Section(
        "overview", "", [*roster(data), *answers(data), *evidence(data)], study.command("overview")
    )


def feature(study: Study) -> Section:
    data, blocks = study.ask(BATTLE, slack=True)
    study.results.strong += [data] * is_unscripted(study.featured)
    pictures = [each for each in blocks if isinstance(each, Picture)]
    kept = [
        replace(each, detail=each.name not in ("outcomes", "endings"))
        if isinstance(each, Table)
        else each
        for each in blocks
        if not isinstance(each, Picture) or each is pictures[0] or not isinstance(each.chart, Bars)
    ]
    a, b = (side.label for side in study.featured.sides)
    return Section(
        "feature", capital(SideNames.of(study.featured).title), kept, study.command("battle", a, b)
    )


def fleets(study: Study) -> Section | None:
    scenario, (light, heavy) = study.lab.scenario, study.featured.sides
    if not scenario.system.fleets or not study.featured.is_duel or study.featured.has_optimal:
        return None
    lab = study.lab.at_most(SIDE_QUESTION)
    try:
        blocks = study.ask(WORTH, lab, a=light.label, b=heavy.label)[1]
    except InputError as error:  # two of a ship may be illegal where one is not
        return Section("fleets", "Fleets", [Text(f"Left out: {error}", "note")])
    enemy = SideNames.of(study.featured).introduced(1)
    if tip := scenario.system.fleets.tip:
        many = f"{light.fleet}:{tip.over}"
        data, shown = study.ask(
            WORTH, lab, a=many, b=heavy.label, max=_TIP_COUNTS, instead=tip.strategy
        )
        ways = {
            word: [
                str(row["count"])
                for row in data["counts"]
                if row["instead"] and row["instead"]["verdict"] == verdict
            ]
            for word, verdict in (
                ("better", "helps a"),
                ("worse", "helps b"),
                ("no differently", "too close to call"),
            )
        }
        said = listed(
            [f"{word} with {listed(counts, 'or')}" for word, counts in ways.items() if counts]
        )
        holds = "1" not in ways["better"] and bool(ways["better"])
        blocks.append(
            Text(
                f"The published tip is that {tip.text}. By the number of ships against {enemy}, "
                f"{tip.strategy} (which {tip.does}) does {said}, compared with {tip.over} (which does not). "
                + (
                    "That bears the tip out."
                    if holds
                    else tip.if_it_always_pays
                    if ways["better"]
                    else tip.if_it_never_pays
                )
            )
        )
        blocks += [
            replace(each, name="tip", title=f"{tip.title}, against {enemy}")
            for each in shown
            if not isinstance(each, Text)
        ]
    return Section(
        "fleets", "Fleets", blocks, study.command("worth", light.label, heavy.label, lab=lab)
    )


def solver(study: Study) -> Section | None:
    if not study.lab.scenario.system.solving or not study.featured.is_duel:
        return None
    # What an expert would be asked is how far a plain script falls short of it.
    a, b = (
        f"{s.fleet}:{DEFAULT}" if s.strategy.untrained else s.label for s in study.featured.sides
    )
    try:
        study.results.verdicts = found = exact.verdicts(study.lab, a, b, both=False)
        blocks = [exact_view.verdict(found, study.featured.to_dict()), *exact_view.evidence(found)]
    except TryInstead as error:
        blocks = [Text(f"Left out: {error.adding(study.plan.options)}", "note")]
    except InputError as error:
        blocks = [Text(f"Left out: {error}", "note")]
    return Section(
        "solver",
        "Is it the ship or the captain?",
        blocks,
        study.command("advise", a, b, samples=False),
    )


def playbook(study: Study) -> Section:
    data, blocks = study.ask(ADVISE)
    command = study.command("advise", *study.plan.feature, samples=not data["exact"])
    return Section("playbook", "The playbook", blocks, command)


def variants(study: Study) -> Section | None:
    if not study.plan.variants:
        return None
    _, blocks = study.ask(COMPARE, variants=[each for _, each in study.plan.variants])
    blocks = [
        replace(b, detail=True) if isinstance(b, Table) and b.name == "side_effects" else b
        for b in blocks
    ]
    options = [word for text, _ in study.plan.variants for word in ("--variant", text)]
    return Section(
        "variants", "House rules", blocks, study.command("compare", *study.plan.feature, *options)
    )


def sweep(study: Study) -> Section | None:
    if not study.plan.sweep:
        return None
    blocks = _folded(study.ask(SWEEP, vary=study.plan.sweep)[1])
    options = [word for each in study.plan.sweep for word in ("--vary", each)]
    return Section(
        "sweep",
        "Turning the numbers",
        blocks,
        study.command("sweep", *study.plan.feature, *options),
    )


def weights(study: Study) -> Section:
    blocks = _folded(study.ask(WEIGHTS)[1])
    return Section(
        "weights", "The worth of one point", blocks, study.command("weights", *study.plan.feature)
    )


def tune(study: Study) -> Section:
    study.results.tune, blocks = study.answer(TUNE, study.plan.tune)
    return Section(
        "tune", "The smallest fix", blocks, study.command("tune", *study.plan.tune_options)
    )


def audit(study: Study) -> Section:
    blocks = _folded(study.ask(AUDIT)[1])
    return Section(
        "audit", "Which rulings matter", blocks, study.command("audit", *study.plan.feature)
    )


def _folded(blocks: list[Block]) -> list[Block]:
    return [replace(each, detail=True) if isinstance(each, Table) else each for each in blocks]


SECTIONS: dict[str, Callable[[Study], Section | None]] = {
    each.__name__: each
    for each in (
        overview,
        matchups,
        profiles,
        feature,
        solver,
        playbook,
        fleets,
        variants,
        sweep,
        weights,
        tune,
        audit,
        recommended,
    )
}
USUAL_SECTIONS = tuple(name for name in SECTIONS if name != "playbook")


def run(study: Study) -> list[Section]:
    names, lab = [name for name in SECTIONS if name in study.plan.sections], study.lab
    studies = (
        replace(study, lab=lab.doing(f"Section {number} of {len(names)}, {name}"))
        for number, name in enumerate(names, 1)
    )
    found = (SECTIONS[name](each) for name, each in zip(names, studies, strict=True))
    return list(filter(None, found))
