"""The section that confirms a study's recommended house rules under strong play."""

from collections.abc import Iterator, Sequence

from analysis.experiments.inputs import rules_file
from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    rounded,
)
from analysis.present.expert import good_to
from analysis.present.sentences import pair_in
from analysis.questions.tune.axes import value_now
from analysis.questions.tune.constraints import LENGTH, measures_of
from analysis.questions.tune.strong import PATIENCE
from analysis.report.parts import RECOMMENDED, Recommendation, Section
from analysis.report.study import Study
from analysis.results import BattleResult, Reading
from analysis.stats.margins import margins_in, widest
from analysis.stats.summary import summary
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.changes import Changes
from sim.scenario.strategy.lists import OPTIMAL
from sim.scenario.wording.house_rules import forbid_in_words, modifier_in_words
from sim.scenario.wording.settings import key_in_words, value_in_words
from sim.scenario.wording.words import capital, listed, per_cent, spaced

_LABELS = {"rates.stalemate": "stalemates", LENGTH: "battles of the length that was wished"}


def _changes(scenario: Scenario, layer: Changes, before: Sequence[Matchup]) -> Iterator[Text]:
    for key, value in layer.values.items():
        name, now = key_in_words(key, scenario.system), value_in_words(value, key, scenario.system)
        try:
            was = value_now(scenario, key, before)
        except InputError:  # it is for a ship that these battles lack
            yield Text(f"{capital(name)} is {now}.", "item")
        else:
            meaning = scenario.keys.parse(key)[1].meaning
            before_it = value_in_words(was, key, scenario.system)
            said = f"{capital(name)} is {now}, in place of {before_it} ({meaning})."
            yield from ([Text(said, "item")] if was != value else [])
    added = sorted(spaced(key) for _, key in layer.custom.rules)
    added += (
        each.name or modifier_in_words(each, scenario.system.phrases) for each in layer.modifiers
    )
    added += (forbid_in_words(each, scenario.system.phrases) for each in layer.house.forbids)
    if added:
        yield Text(f"It adds {listed(added)}, as the file says.", "item")


def _outcome(data: BattleResult) -> str:
    pair, rates = pair_in(data), data["rates"]
    return (
        f"{pair[0]} wins {per_cent(rates['a']['value'])} of battles and {pair[1]} {per_cent(rates['b']['value'])}, "
        f"with {per_cent(rates['stalemate']['value'])} stalemates"
    )


def recommended(study: Study) -> Section | None:
    if not (layer := study.plan.recommended):
        return None
    lab, request, scenario = study.lab, study.plan.tune, study.lab.scenario
    changed, constraints = scenario.changed(layer), request.constraints
    sides = [
        [f"{scenario.side(each).fleet}:{scenario.expert.name}" for each in (target.a, target.b)]
        for target in request.targets
    ]
    asked = [each.matchup(a, b) for a, b in sides for each in (scenario, changed)]
    ready = lab.each_ready(asked, apart=True, patience=PATIENCE)
    tallies = lab.each(ready)
    results = [summary(*each, lab.seed) for each in zip(ready, tallies, strict=True)]
    study.results.strong += results[::2]
    said, missed, rows = [], [], []
    for at, target in enumerate(request.targets):
        before, after = results[2 * at : 2 * at + 2]
        pair = " v ".join(side.fleet for side in ready[2 * at].sides)
        said.append(f"With them, {_outcome(after)}. Without them, {_outcome(before)}.")
        known = measures_of(ready[2 * at + 1])
        was, now = (constraints.readings(ready[n], tallies[n]) for n in (2 * at, 2 * at + 1))
        for band, old, new in zip(constraints.bands(target), was, now, strict=True):
            metric = known.get(band.key)
            label = _LABELS.get(band.key) or (metric.label if metric else band.key)
            is_share = band.key != "score" and (metric is None or metric.share)
            span = " to ".join(_told({"value": end}, is_share) for end in (band.low, band.high))
            rows.append([pair, label, span, amount(old, is_share), amount(new, is_share)])
            missed += [f"{label} in {pair}"] if band.miss(new["value"]) else []
            if band in constraints.wishes:
                said.append(
                    f"{label.capitalize()}: {_told(new, is_share)} with them, and {_told(old, is_share)} without."
                )
    perfect = all(each.has_optimal and not each.coarse for each in ready[1::2])
    verdict = (
        f"They miss the aim for {listed(missed)}."
        if missed
        else f"They hold up when both sides play {'perfectly' if perfect else 'as experts'}."
    )
    text = f"{verdict} {' '.join(said)}{good_to({'margin': widest(margins_in(results))})}"
    # At a low effort `battle` would solve the duel less finely, and give other figures.
    a, b = (f"{side.fleet}:{OPTIMAL}" for side in ready[1].sides) if perfect else sides[0]
    study.results.recommendation = Recommendation(
        rules_file(changed, *sides[0]), (a, b), text, not missed
    )
    labels = [
        f"{' v '.join(side.fleet for side in each.sides)}, {'with' if n % 2 else 'without'} them"
        for n, each in enumerate(ready)
    ]
    outcomes = {
        "side a wins": "a",
        "side b wins": "b",
        "both are lost": "both_lost",
        "stalemate": "stalemate",
    }
    series = {name: [each["rates"][key] for each in results] for name, key in outcomes.items()}
    blocks: list[Block] = [
        Text("Play with these house rules:", "lead"),
        *_changes(scenario, layer, asked[::2]),
        Text(text),
        Picture(
            "outcomes",
            "Experts, with and without these rules",
            Bars(labels, series, "share of battles", shares=True, stacked=True),
        ),
        Table(
            "aims", "What they were to do", ("matchup", "measure", "aim", "without", "with"), rows
        ),
        Text(
            "They were confirmed for these ships only. This file has them, to give to --rules:",
            link=RECOMMENDED,
        ),
    ]
    command = study.command("battle", a, b, more=["--rules", study.plan.recommended_file])
    return Section("recommended", "Recommended house rules", blocks, command)


def _told(found: Reading, is_share: bool) -> str:
    return rounded(found["value"]).value if is_share else decimal(found["value"], 2)
