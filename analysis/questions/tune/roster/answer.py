"""The fix for a whole roster, in a few sentences and a picture."""

from collections.abc import Sequence
from typing import cast

from analysis.present.blocks import ANSWER, Block, Table, Text, rounded
from analysis.present.flaws import Roster
from analysis.present.sentences import captain_note
from analysis.questions.tune.answer import UNCONFIRMED, change, stopped
from analysis.questions.tune.result import RosterState, TuneResult
from analysis.results import Brief, Standing
from analysis.stats.estimates import opposite
from sim.scenario.wording.names import the
from sim.scenario.wording.words import listed, per_cent, plural, spaced
from sim.system import system_named

_COSTS = "The costs may be what is wrong"


class RosterAnswer:
    def __init__(self, data: TuneResult) -> None:
        self.data, self.best = data, (data["proposals"] or data["nearest"])[0]
        states = cast(list[RosterState], [data["whole_roster"], self.best["mended"]])
        self.flaws, self.left = (each["flaws"] for each in states)
        self.was, self.now = (Roster.of(system_named(data["system"]), s["ships"]) for s in states)
        self.pairs = [
            (t["a"].rpartition(":")[0], t["b"].rpartition(":")[0]) for t in data["targets"]
        ]
        self.is_by_class = not (data["search"]["vary"] or data["search"]["rules_only"])

    def _promise(self) -> str:
        said, spans = ["no class is dominant or hopeless"], self.data["targets"]
        if any(each["low"] and each["high"] == 1 for each in spans):
            said.append("a dearer class beats a cheaper one")
        for each in [each for each in spans if each["high"] < 1][:1]:
            said.append(
                f"those of one cost score {per_cent(each['low'])} to {per_cent(each['high'])}"
            )
        return listed(said)

    def _order(self) -> str:
        if not self.is_by_class:
            return change(self.best, self.data)
        said = []
        for was, now in zip(self.was.sheets.values(), self.now.sheets.values(), strict=True):
            if own := [f"{spaced(k)} {now[k]} (not {was[k]})" for k in was if now[k] != was[k]]:
                said.append(f"{the(was['name'])} {listed(own)}")
        return f"give {'; '.join(said)}" if said else ""

    def _verdict(self) -> str:
        order, size = self._order(), plural(self.best["size"], "point")
        if self.data["reached"] and not order:
            return f"The roster needs no change: {self._promise()}."
        if self.data["reached"]:
            return f"It takes {size} to mend the roster: {order}. Then {self._promise()}."
        limit = "keeps each class in character" if self.is_by_class else "is among those allowed"
        nearest = (
            f"The nearest takes {size}: {order}." if order else "None did better than no change."
        )
        rough = "" if self.best.get("confirmed", True) else UNCONFIRMED
        return f"No change was found that {limit} and mends the whole roster. {nearest}{rough}"

    def answer(self) -> list[Block]:
        blocks: list[Block] = [Text(stopped(self.data) + self._verdict(), "lead")]
        if left := " ".join(each.text for each in self.now.told(self.left)):
            blocks.append(Text(f"What is left: {left}", "warning"))
        elif self.flaws:
            worst = f"Its worst flaw today: {self.was.told(self.flaws)[0].text}"
            blocks.append(Text(worst, in_browser=""))  # the page has every flaw just above
        played = zip(self.pairs, self.data["targets"], self.best["targets"], strict=True)
        rows = [
            [*map(self.was.priced, pair), rounded(was["baseline"]["score"]), rounded(now["score"])]
            for pair, was, now in played
        ]
        blocks.append(
            Table(ANSWER, "Each pair", ("the score of", "against", "today", "changed"), rows)
        )
        if any(each["kind"] in ("bargain", "uneven") for each in self.left):
            blocks.append(
                Text(f"{_COSTS}: the command price sets those.", "note", in_browser=f"{_COSTS}.")
            )
        elif self.best["size"] > 1:
            blocks.append(
                Text("The search does not try everything, so a smaller fix may exist.", "note")
            )
        return [*blocks, *captain_note(self.data["targets"][0])]

    def _both_ways(self, played: Sequence[Brief]) -> dict[tuple[str, str], Standing]:
        found: dict[tuple[str, str], Standing] = {}
        for (a, b), each in zip(self.pairs, played, strict=True):
            found[a, b] = each
            found[b, a] = {"score": opposite(each["score"]), "stalemate": each["stalemate"]}
        return found

    def details(self) -> list[Block]:
        before = self._both_ways([each["baseline"] for each in self.data["targets"]])
        after, keys = self._both_ways(self.best["targets"]), ["name", *self.now.stats, "cost"]
        rows = ([each[key] for key in keys] for each in self.now.sheets.values())
        sheets = [[str(each) if isinstance(each, list) else each for each in row] for row in rows]
        return [
            self.now.picture("tune", "Ship against ship, with the change", after),
            self.was.picture("today", "Ship against ship, today", before),
            Table("ships", "The roster, with the change", keys, sheets),
        ]
