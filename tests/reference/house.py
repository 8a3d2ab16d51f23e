"""House rules that do things, for one battle. It reads them as a rules file has them."""

import math
import zlib

from sim.core.dice import PURPOSES, TurnDice
from tests.reference.script import value


def key_of(name):
    return name.lower().replace(" ", "_")


class House:
    def __init__(self, battle):
        self.battle, written = battle, battle.matchup.house.to_dict()
        self.tracks, self.actions = written.get("tracks", {}), written.get("actions", {})
        self.triggers, self.forbids = written.get("trigger", []), written.get("forbid", [])

    def has(self, boat, rule):
        return self.battle.matchup.covers(rule.get("ship", ""), boat.side, boat.listed)

    def start(self, boat):
        """Only the tracks that it carries."""
        found = {}
        for name, track in self.tracks.items():
            if self.has(boat, track):
                own = [n for whom, n in track.get("starts", []) if self.has(boat, {"ship": whom})]
                found[name] = [track.get("start", 0), *own][-1]
        return found

    def holds(self, rule, me, foe, **more):
        names = self.battle.names(me, foe, **more)
        return self.has(me, rule) and bool(value(rule.get("when", "true"), names))

    def forbidden(self, action, me, foe):
        return any(action in each["actions"] and self.holds(each, me, foe) for each in self.forbids)

    def succeeds_at(self, action):
        return next(m.succeeds_at for m in self.battle.matchup.house.actions if m.key == action)

    def rating(self, me, foe, written, supporter=None):
        if isinstance(written, int):
            return written
        return self.battle.skill(me, foe, written, supporter)

    def roll(self, action, me, foe):
        """Returns the margin."""
        battle, rule = self.battle, self.actions[action]
        if "roll" not in rule:
            return 0
        margin = self.rating(me, foe, rule["roll"], battle.supporter)
        margin += battle.added(me, foe, action, rule["roll"]) - self.rating(
            foe, me, rule["against"]
        )
        margin += battle.throw(0, me, foe, action, lambda dice: margin + dice)
        margin += battle.spend("invoke", me, foe, action, margin, None)
        if isinstance(rule["against"], str):
            margin -= battle.throw(1, foe, me, action, lambda dice: margin - dice)
            margin -= battle.spend("defend", foe, me, action, margin, None)
        return margin

    def apply_action(self, action, me, foe, margin):
        rule = self.actions[action]
        applied = self.then(action, rule, me, foe, margin)
        worked = margin >= self.succeeds_at(action) if "roll" in rule else applied
        me.counts[f"rule_{action}_worked"] += worked

    def fire(self, cause, me, foe, margin=0):
        battle = self.battle
        for number, rule in enumerate(self.triggers, 1):
            if me.out or foe.out:
                return
            on = [rule["on"]] if isinstance(rule["on"], str) else rule["on"]
            if cause not in on or not self.holds(rule, me, foe, margin=margin):
                continue
            key, rolled = key_of(rule["name"]), margin
            if "roll" in rule:
                nth = sum(each["name"] == rule["name"] for each in self.triggers[:number])
                dice = TurnDice(battle.keys, battle.round, me.side, me.who, battle.dice.member)
                own, other = dice.fudge_pair(PURPOSES + zlib.crc32(f"{key} {nth}".encode()))
                rolled = self.rating(me, foe, rule["roll"]) + int(own[0])
                rolled -= self.rating(foe, me, rule["against"])
                rolled -= int(other[0]) if isinstance(rule["against"], str) else 0
            me.counts[f"rule_{key}_used"] += 1
            me.counts[f"rule_{key}_worked"] += self.then(key, rule, me, foe, rolled)

    def then(self, key, rule, me, foe, margin):
        """Returns whether an entry was applied."""
        battle = self.battle
        names = battle.names(me, foe, margin=margin)
        entry = next((e for e in rule.get("then", []) if value(e.get("when", "true"), names)), None)
        if entry is None:
            return False
        mine, theirs = (
            {k: v if isinstance(v, bool) else math.floor(value(v, names)) for k, v in own.items()}
            for own in (entry.get("me", {}), entry.get("enemy", {}))
        )
        self.apply(key, mine, me, foe)
        self.apply(key, theirs, foe, me)
        foe_hit = min(max(theirs.get("hit", 0), 0), 120)
        me.counts["dealt"] += foe_hit
        me.counts[f"rule_{key}_ended"] += not (battle.present(0) and battle.present(1))
        return True

    def apply(self, key, effects, boat, other):
        for name in boat.tracks.keys() & effects.keys():
            moved = boat.tracks[name] + effects[name]
            boat.tracks[name] = min(max(moved, 0), self.tracks[name]["max"])
        invokes = min(effects.get("invokes", 0), 20)
        boat.counts["drained"] += (drained := min(max(-invokes, 0), boat.bank))
        boat.bank -= drained
        boat.earn(max(invokes, 0))
        boat.counts["taken"] += (hit := min(max(effects.get("hit", 0), 0), 120))
        consequences = boat.take(hit)
        other.earn(0 if other.out == "sunk" else consequences)
        if boat.out:
            return
        for _ in range(effects.get("clear_boxes", 0)):
            boat.clear_box()
        if effects.get("out"):
            boat.out, boat.hand = key, False
        elif effects.get("upper_hand") is False:
            boat.hand = False
        elif effects.get("upper_hand") and not boat.hand:
            self.battle.gain(boat)
