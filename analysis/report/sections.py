"""Running a study: each section of the report, as results and as blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from analysis.experiments import exact, playbook, sensitivity, slack
from analysis.experiments.compare import compare
from analysis.experiments.lab import Lab
from analysis.experiments.matrix import grid, matrix, roster_sides
from analysis.experiments.parameters import Vary
from analysis.experiments.tune import tune
from analysis.experiments.worth import worth
from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    gap,
    listed,
    score,
    share,
)
from analysis.present.views import VIEWS, battle, notes_of
from analysis.present.views.exact import verdicts
from analysis.present.views.matrix import how_played
from analysis.report.parts import ClaimTested, Plan, Results, Section, stalemate_traps
from analysis.results import BattleResult, Header, MatrixResult
from analysis.stats.estimates import opposite
from analysis.stats.summary import look_up, summary
from sim.commands import TryInstead, command_line
from sim.core.driver import SideKey
from sim.errors import InputError
from sim.spec.fields import written
from sim.spec.matchup import Matchup

_MOST_PROFILED = 36  # sides in one figure
_TIP_COUNTS = 5
SIDE_QUESTION = 20_000


@dataclass
class Study:
    lab: Lab
    plan: Plan
    results: Results = field(default_factory=Results)

    def command(
        self, *words: str, lab: Lab | None = None, samples: bool = True, more: Sequence[str] = ()
    ) -> str:
        lab = lab or self.lab
        size = ["--precision", f"{lab.precision:g}"] if lab.precision else ["-n", str(lab.battles)]
        sampling = [*size, *(["--seed", str(lab.seed)] if lab.seed else [])] if samples else []
        roster = self.plan.roster_options if words[0] in ("matrix", "tune") else ()
        return command_line(*words, *self.plan.options, *roster, *more, *sampling)

    def battle(self, a: str, b: str) -> str:
        """The command for a cell of the table."""
        values = self.lab.scenario.paired(a, b).settings
        more = [word for k, v in values.items() for word in ("--set", f"{k}={written(v)}")]
        return self.command("battle", a, b, more=more)

    @property
    def featured(self) -> Matchup:
        return self.lab.scenario.matchup(*self.plan.feature)

    def _shown(self, data: Header) -> list[Block]:
        self.results.notes += notes_of(data)
        return VIEWS[data["kind"]](data)

    def _matrix(self) -> MatrixResult:
        if self.results.matrix is None:
            sides, notes = roster_sides(self.lab.scenario, self.plan.play)
            self.results.matrix = matrix(self.lab, sides, notes, halve=True)
            self.results.notes += self.results.matrix["notes"]
        return self.results.matrix

    def matchups(self) -> Section:
        data, scenario = self._matrix(), self.lab.scenario
        blocks = [
            each
            for each in VIEWS["matrix"](data)
            if not (isinstance(each, Text) and each.style == "note")
        ]
        if traps := stalemate_traps(data)[:_MOST_PROFILED]:
            shares = Bars(
                [f"{game['a']} v {game['b']}" for game in traps],
                {"stalemates": [{"value": game["stalemate"]} for game in traps]},
                "share of battles",
                shares=True,
            )
            blocks.append(Picture("stalemates", f"Stalemate traps, {how_played(data)}", shares))
        plays = [side.rpartition(":")[2] for side in data["sides"]]
        usual = scenario.default if scenario.default in plays else plays[0]
        cells = [
            c
            for c in data["cells"]
            if c["a"].endswith(f":{usual}") and c["b"].endswith(f":{usual}")
        ]
        cells = cells[:: -(-len(cells) // _MOST_PROFILED)]
        self.results.first_moves = firsts = self.lab.results(
            [Matchup.from_dict(cell, self.lab.experts.played) for cell in cells]
        )
        labels = [f"{c['a'].rpartition(':')[0]} v {c['b'].rpartition(':')[0]}" for c in cells]
        blocks.append(
            battle.outcome_bars(
                "outcomes",
                f"How battles turn out, with {usual} on both sides",
                dict(zip(labels, cells, strict=True)),
            )
        )
        if worths := [
            (label, c["first_move"]["worth"])
            for label, c in zip(labels, firsts, strict=True)
            if c["first_move"]
        ]:
            title = f"The worth of acting first, with {usual} on both sides"
            chart = Bars(
                [label for label, _ in worths],
                {"worth": [each for _, each in worths]},
                "score gained by acting first",
                line=0,
            )
            blocks += [
                Picture("first_move", title, chart),
                Table(
                    "first_move",
                    title,
                    ("matchup", "worth"),
                    [[m, gap(w)] for m, w in worths],
                    detail=True,
                ),
            ]
        if attack := scenario.system.one_attack:
            rows = (row for each in firsts for row in each["single_attack"] or ())
            if odds := {tuple(row[key] for key in attack.labels): row for row in rows}:
                table = battle.odds_table(attack, odds.values(), firsts[0])
                blocks.append(replace(table, detail=True))
        play = [word for name in self.plan.play for word in ("--play", name)]
        return Section(
            "matchups",
            "Who beats whom",
            [*blocks, *self._claim(data)],
            self.command("matrix", *play),
        )

    def _claim(self, data: MatrixResult) -> list[Block]:
        claim, scores = self.lab.scenario.system.claim, grid(data["cells"])
        if claim is None:
            return []
        pairs = [
            (f"{ship}:{name}", f"{ship}:{claim.over}")
            for ship in self.lab.scenario.roster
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
        self.results.claim = ClaimTested(text, held == len(found), found[0][:2])
        chart = Bars(
            [f"{a} v {b}" for a, b, _ in found],
            {"score": [cell["score"] for *_, cell in found]},
            "side a's score",
            line=0.5,
        )
        rows = [[a, b, score(cell["score"]), share(cell["stalemate"])] for a, b, cell in found]
        return [
            Text(text),
            Picture("claim", "The author's claim", chart),
            Table(
                "claim", "The author's claim", ("a", "b", "score", "stalemate"), rows, detail=True
            ),
        ]

    def profiles(self) -> Section:
        """Each side against its own class, so that no average hides dice that cells share."""
        scenario, data = self.lab.scenario, self._matrix()
        known = {(cell["a"], cell["b"]): cell for cell in data["cells"]}
        pairs = [(side, f"{side.rpartition(':')[0]}:{scenario.default}") for side in data["sides"]]
        missing = [
            scenario.paired(*pair).matchup
            for pair in pairs
            if pair not in known and pair[::-1] not in known
        ]
        missing = self.lab.each_ready(missing)
        for matchup, tally in zip(missing, self.lab.each(missing), strict=True):
            known[matchup.sides[0].label, matchup.sides[1].label] = summary(
                matchup, tally, self.lab.seed
            )
        sides: dict[str, tuple[BattleResult, SideKey]] = {
            a: (known[a, b], "a") if (a, b) in known else (known[b, a], "b") for a, b in pairs
        }
        self.results.profiles = sides
        sample = scenario.paired(*pairs[0]).matchup
        system = sample.system
        worst = {label for each in system.alarms for _, label in self.results.alarmed(each)[:1]}
        drawn = {
            label: each
            for at, (label, each) in enumerate(sides.items())
            if at < _MOST_PROFILED or label in worst
        }
        few_ships = dict(
            item for item in drawn.items() if item[0].rpartition(":")[0] in scenario.roster[:6]
        )
        blocks: list[Block] = [
            Text(
                f"Each ship and strategy, against a ship of its own class under {scenario.default}."
            )
        ]
        blocks += filter(
            None,
            (
                battle.exhibit(e, sample, few_ships if e.kind == "rounds" else drawn, panels=True)
                for e in system.exhibits
            ),
        )
        endings = {
            label: [cell["endings"][key] for cell, _ in drawn.values()]
            for key, label in sample.endings.items()
        }
        endings = {
            label: row for label, row in endings.items() if any(each["value"] for each in row)
        }
        blocks.append(
            Picture(
                "endings",
                "How battles end",
                Bars(list(drawn), endings, "share of battles", shares=True, stacked=True),
            )
        )
        rows = [
            [
                label,
                score(cell["score"] if side == "a" else opposite(cell["score"])),
                *(share(each) for each in cell["endings"].values()),
            ]
            for label, (cell, side) in sides.items()
        ]
        blocks.append(
            Table(
                "endings",
                "Score, and how battles end",
                ("side", "score", *sample.endings),
                rows,
                detail=True,
            )
        )
        for section, title in sample.sections.items():
            metrics = [m for m in system.metrics(sample)["a"] if m.key.startswith(f"{section}.")]
            rows = [
                [label, *(amount(look_up(c["metrics"][s], m.key), m.share) for m in metrics)]
                for label, (c, s) in sides.items()
            ]
            if metrics:
                blocks.append(
                    Table(section, title, ("side", *(m.label for m in metrics)), rows, detail=True)
                )
        return Section(
            "profiles",
            system.profiles,
            blocks,
            self.battle(*pairs[-1]),
        )

    def feature(self) -> Section:
        blocks = self._shown(slack.battle(self.lab, self.lab.matchup(*self.plan.feature)))
        pictures = [each for each in blocks if isinstance(each, Picture)]
        kept = [
            replace(each, detail=each.name not in ("outcomes", "endings"))
            if isinstance(each, Table)
            else each
            for each in blocks
            if not isinstance(each, Picture)
            or each is pictures[0]
            or not isinstance(each.chart, Bars)
        ]
        a, b = (side.label for side in self.featured.sides)
        return Section("feature", f"{a} against {b}", kept, self.command("battle", a, b))

    def fleets(self) -> Section | None:
        scenario, (light, heavy) = self.lab.scenario, self.featured.sides
        if not scenario.system.fleets or not self.featured.is_duel or self.featured.has_optimal:
            return None
        lab = self.lab.at_most(SIDE_QUESTION)
        try:
            blocks = self._shown(worth(lab, light.label, heavy.label))
        except InputError as error:  # two of a ship may be illegal where one is not
            return Section("fleets", "Fleets", [Text(f"Left out: {error}", "note")])
        if tip := scenario.system.fleets.tip:
            data = worth(lab, f"{light.fleet}:{tip.over}", heavy.label, _TIP_COUNTS, tip.strategy)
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
                    f"The published tip is that {tip.text}. By the number of {light.fleet} against {heavy.label}, "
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
                replace(each, name="tip", title=f"{tip.title}, against {heavy.label}")
                for each in self._shown(data)
                if not isinstance(each, Text)
            ]
        return Section(
            "fleets", "Fleets", blocks, self.command("worth", light.label, heavy.label, lab=lab)
        )

    def solver(self) -> Section | None:
        if not self.lab.scenario.system.solving or not self.featured.is_duel:
            return None
        try:
            self.results.verdicts = exact.verdicts(self.lab, *self.plan.feature, both=False)
            blocks = verdicts(self.results.verdicts)
        except TryInstead as error:
            blocks = [Text(f"Left out: {error.adding(self.plan.options)}", "note")]
        except InputError as error:
            blocks = [Text(f"Left out: {error}", "note")]
        return Section(
            "solver",
            "Is it the ship or the captain?",
            blocks,
            self.command("advise", *self.plan.feature, samples=False),
        )

    def playbook(self) -> Section:
        data = playbook.advise(self.lab, *self.plan.feature)
        command = self.command("advise", *self.plan.feature, samples=not data["exact"])
        return Section("playbook", "The playbook", self._shown(data), command)

    def variants(self) -> Section | None:
        if not self.plan.variants:
            return None
        blocks = self._shown(
            compare(self.lab, self.plan.feature, [each for _, each in self.plan.variants]),
        )
        blocks = [
            replace(b, detail=True) if isinstance(b, Table) and b.name == "side_effects" else b
            for b in blocks
        ]
        options = [word for text, _ in self.plan.variants for word in ("--variant", text)]
        return Section(
            "variants", "House rules", blocks, self.command("compare", *self.plan.feature, *options)
        )

    def sweep(self) -> Section | None:
        vary: Vary = self.plan.sweep
        if not vary:
            return None
        blocks = _folded(self._shown(sensitivity.sweep(self.lab, *self.plan.feature, vary)))
        options = [word for each in self.plan.sweep for word in ("--vary", each)]
        return Section(
            "sweep",
            "Turning the numbers",
            blocks,
            self.command("sweep", *self.plan.feature, *options),
        )

    def weights(self) -> Section:
        blocks = _folded(self._shown(sensitivity.weights(self.lab, *self.plan.feature)))
        return Section(
            "weights", "The worth of one point", blocks, self.command("weights", *self.plan.feature)
        )

    def tune(self) -> Section:
        self.results.tune = tune(self.lab, self.plan.aim)
        blocks = self._shown(self.results.tune)
        return Section(
            "tune", "The smallest fix", blocks, self.command("tune", *self.plan.tune_options)
        )

    def audit(self) -> Section:
        blocks = _folded(self._shown(sensitivity.audit(self.lab, *self.plan.feature)))
        return Section(
            "audit", "Which rulings matter", blocks, self.command("audit", *self.plan.feature)
        )

    def run(self) -> list[Section]:
        names, lab = [name for name in SECTIONS if name in self.plan.sections], self.lab
        studies = (
            replace(self, lab=lab.doing(f"Section {number} of {len(names)}, {name}"))
            for number, name in enumerate(names, 1)
        )
        found = (SECTIONS[name](study) for name, study in zip(names, studies, strict=True))
        return list(filter(None, found))


def _folded(blocks: list[Block]) -> list[Block]:
    return [replace(each, detail=True) if isinstance(each, Table) else each for each in blocks]


SECTIONS: dict[str, Callable[[Study], Section | None]] = {
    name: getattr(Study, name)
    for name in (
        "matchups",
        "profiles",
        "feature",
        "solver",
        "playbook",
        "fleets",
        "variants",
        "sweep",
        "weights",
        "tune",
        "audit",
    )
}
USUAL_SECTIONS = tuple(name for name in SECTIONS if name != "playbook")
