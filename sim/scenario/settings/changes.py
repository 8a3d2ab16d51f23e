"""House rules as layers, each of which wins over those before it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.errors import InputError, place
from sim.scenario.house_rules.definition import House, title_of
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.house_rules.names import (
    ACTIONS,
    CHARMS,
    FORBIDS,
    TRACKS,
    TRIGGERS,
    CustomNames,
    key_of,
)
from sim.scenario.house_rules.reader import check_count
from sim.scenario.settings.fields import BaseCharm, plain


@dataclass(frozen=True)
class Changes:
    """One layer of house rules: a rules file, the `--set` options, or a variant."""

    values: Mapping[str, Any] = field(default_factory=dict)
    modifiers: tuple[Modifier, ...] = ()
    charms: tuple[BaseCharm, ...] = ()
    house: House = field(default_factory=House)
    origin: str = field(default="", compare=False)  # its file or its name, for errors

    @property
    def whose(self) -> list[str]:
        """The ships, sides and places that it names."""
        return [*(key.rpartition(".")[0] for key in self.values), *self.owners]

    @property
    def owners(self) -> list[str]:
        """Those that it gives more than a field."""
        return [
            *(each.ship for each in self.modifiers),
            *(each.ship for each in self.charms),
            *(each.ship for each in self.house),
            *(
                key.rpartition(".")[0]
                for key in self.values
                if (TRACKS, key.rpartition(".")[2]) in self.custom.rules
            ),
        ]

    @property
    def custom(self) -> CustomNames:
        charms = frozenset((CHARMS, key_of(each.name)) for each in self.charms)
        return self.house.custom | CustomNames(charms)

    def to_dict(self) -> dict[str, Any]:
        """The same layer as a rules file holds it."""
        written = {key: plain(each) for key, each in self.values.items()}
        if self.modifiers:
            written["modifier"] = [each.to_dict() for each in self.modifiers]
        if self.charms:
            written[CHARMS] = {each.name: each.to_dict() for each in self.charms}
        return written | self.house.to_dict()


def added(layers: Iterable[Changes]) -> Changes:
    """All that some layers define. A rule that is given again, just as it was, counts once."""
    found, earlier = Changes(), list[Changes]()
    for layer in layers:
        own = (layer.house, layer.modifiers)
        if not (layer.house and any(own == (each.house, each.modifiers) for each in earlier)):
            found = Changes(
                {},
                found.modifiers + layer.modifiers,
                found.charms + layer.charms,
                _joined(found.house, layer, earlier) if layer.house else found.house,
            )
        earlier.append(layer)
    return found


def _joined(house: House, layer: Changes, earlier: list[Changes]) -> House:
    def table(kind: str) -> bool:
        """A trigger and an action cannot share a name, as they would their measures."""
        return kind == TRACKS

    new, known = layer.house, house.named
    for kind, rule in new.named:
        for other in (*earlier, layer):
            same = [
                (k, r) for k, r in other.house.named if (r.key, table(k)) == (rule.key, table(kind))
            ]
            if other is layer:  # where a trigger may be repeated
                same = [each for each in same if each[0] != kind]
            if same and (kind, rule) not in same:
                where = "this file" if other is layer else other.origin or "the rules before it"
                keys = (
                    f", or change its numbers with --set {kind.removesuffix('s')}s.{rule.key}.KEY"
                )
                raise InputError(
                    f"{title_of(kind, rule.name)} clashes with {title_of(same[0][0], same[0][1].name)} "
                    f"in {where}. Rename one or leave one out{keys * (same[0][0] == kind)}."
                )
    joined = House(
        house.tracks + tuple(e for e in new.tracks if (TRACKS, e) not in known),
        house.actions + tuple(e for e in new.actions if (ACTIONS, e) not in known),
        house.triggers + tuple(e for e in new.triggers if (TRIGGERS, e) not in known),
        house.forbids + tuple(e for e in new.forbids if e not in house.forbids),
    )
    with place("with the rules before it" if house else ""):
        check_count(TRACKS, len(joined.tracks))
        check_count(ACTIONS, len(joined.actions))
        check_count(TRIGGERS, len(joined.triggers))
        check_count(FORBIDS, len(joined.forbids))
    return joined
