"""House rules as layers, each of which wins over those before it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.spec.fields import BaseCharm
from sim.spec.modifiers import Modifier


@dataclass(frozen=True)
class Changes:
    """One layer of house rules: a rules file, the `--set` options, or a variant."""

    values: Mapping[str, Any] = field(default_factory=dict)
    modifiers: tuple[Modifier, ...] = ()
    charms: tuple[BaseCharm, ...] = ()

    @property
    def whose(self) -> list[str]:
        """The ships, sides and places that it names."""
        return [*(key.rpartition(".")[0] for key in self.values), *self.owners]

    @property
    def owners(self) -> list[str]:
        """Those that it gives a modifier or a Charm."""
        return [*(each.ship for each in self.modifiers), *(each.ship for each in self.charms)]

    def to_dict(self) -> dict[str, Any]:
        """The same layer as a rules file holds it."""
        written = {k: list(v) if isinstance(v, tuple) else v for k, v in self.values.items()}
        if self.modifiers:
            written["modifier"] = [each.to_dict() for each in self.modifiers]
        if self.charms:
            written["charms"] = {each.name: each.to_dict() for each in self.charms}
        return written
