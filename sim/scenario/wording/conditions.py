"""A condition or a sum, as a clause."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from sim.core.policy import Name
from sim.scenario.conditions import Expression
from sim.scenario.wording.names import owning
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.words import listed, spaced

_SUBJECTS = {
    "": "it",
    "me": "it",
    "enemy": "the enemy",
    "ally": "the ally",
    "character": "the character",
    "victim": "the victim",
}
_OF_THE_BATTLE = {
    "round": "the round",
    "rounds_left": "the number of rounds left",
    "margin": "the margin",
    "range": "the range",
    "distance": "the distance",
}
_SUMS: dict[type, str] = {
    ast.Add: "plus",
    ast.Sub: "less",
    ast.Mult: "times",
    ast.Div: "divided by",
}
# Against a plain number; against anything else; and of things that a ship has.
_RELATIONS: dict[type, tuple[str, str, str]] = {
    ast.Lt: ("is below {}", "is below {}", "fewer than {}"),
    ast.LtE: ("is {} or less", "is at most {}", "at most {}"),
    ast.Eq: ("is {}", "is {}", "exactly {}"),
    ast.NotEq: ("is not {}", "is not {}", "more or fewer than {}"),
    ast.GtE: ("is {} or more", "is at least {}", "at least {}"),
    ast.Gt: ("is above {}", "is above {}", "more than {}"),
    ast.In: ("is {}", "is {}", "{}"),
    ast.NotIn: ("is not {}", "is not {}", "not {}"),
}
_CALLS = {"min": "the least of {}", "max": "the greatest of {}", "abs": "the size of {}"}


@dataclass(frozen=True)
class _Teller:
    phrases: Phrasebook
    names: Mapping[str, Name]
    subjects: Mapping[str, str]  # by the prefix of a name

    def _filled(self, tree: ast.expr, phrase: str) -> str:
        subject = self.subjects[ast.unparse(tree).rpartition(".")[0]]
        return phrase.replace("{it}", subject).replace("{its}", owning(subject))

    def _key(self, tree: ast.expr) -> str:
        """Empty unless it is a ship's name or the battle's."""
        whose, _, key = ast.unparse(tree).rpartition(".")
        return key if isinstance(tree, ast.Name | ast.Attribute) and whose in self.subjects else ""

    def noun(self, tree: ast.expr) -> str:
        match tree:
            case ast.Constant(value=str() as word):
                return spaced(word)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                return listed(list(map(self.noun, parts)), "or")
            case ast.BinOp(left=left, op=op, right=right):
                is_product = isinstance(op, ast.Mult | ast.Div)
                one, other = (
                    self._term(left, is_product),
                    self._term(right, not isinstance(op, ast.Add)),
                )
                return f"{one} {_SUMS[type(op)]} {other}"
            case ast.UnaryOp(op=ast.USub(), operand=operand) if not _is_number(tree):
                return f"minus {self._term(operand, True)}"
            case ast.Call(func=ast.Name(id=name), args=parts):
                return _CALLS[name].format(listed(list(map(self.noun, parts))))
        if _is_number(tree):
            return ast.unparse(tree)
        if (key := self._key(tree)) and key not in self.phrases.flags:
            name = ast.unparse(tree).removeprefix("me.")
            own = f"{{its}} {spaced(key)}{' track' if name in self.names and self.names[name].custom else ''}"
            return self._filled(tree, {**_OF_THE_BATTLE, **self.phrases.nouns}.get(key, own))
        if isinstance(tree, ast.Attribute) and not key:  # as cost.ram is
            return f"the {ast.unparse(tree.value)} of {spaced(tree.attr)}"
        return f"one (if {self.clause(tree)})"

    def _term(self, tree: ast.expr, binds: bool) -> str:
        return f"({self.noun(tree)})" if binds and isinstance(tree, ast.BinOp) else self.noun(tree)

    def clause(self, tree: ast.expr, holds: bool = True) -> str:
        text, key = ast.unparse(tree), self._key(tree)
        if holds and text in self.phrases.conditions:
            return self.phrases.conditions[text]
        match tree:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self.clause(operand, not holds)
            case ast.Name(id="true" | "false"):
                return "it is any time" if (text == "true") == holds else "it never happens"
            case ast.BoolOp(op=op, values=parts) if holds:
                said = [
                    f"({self.clause(each)})" if isinstance(each, ast.BoolOp) else self.clause(each)
                    for each in parts
                ]
                return (" and " if isinstance(op, ast.And) else " or ").join(said)
            case ast.Compare(left=left, ops=ops, comparators=rest) if holds:
                return " and ".join(map(self._compared, [left, *rest], ops, rest))
            case ast.BoolOp() | ast.Compare():
                return f"it is not so that ({self.clause(tree)})"
        if key in self.phrases.flags:
            return self._filled(tree, self.phrases.flags[key][not holds])
        return self._compared(tree, ast.NotEq() if holds else ast.Eq(), ast.Constant(0))

    def _compared(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> str:
        to_number, to_other, to_count = _RELATIONS[type(op)]
        thing, amount = self.phrases.counts.get(self._key(left)), self.noun(right)
        if not (thing and _is_number(right)):
            return (
                f"{self.noun(left)} {(to_number if _is_number(right) else to_other).format(amount)}"
            )
        if amount == "0" and isinstance(op, ast.Eq | ast.LtE | ast.Gt | ast.NotEq):
            count = f"{'no' if isinstance(op, ast.Eq | ast.LtE) else 'any'} {thing}s"
        else:
            count = f"{to_count.format(amount)} {thing}{'' if amount == '1' else 's'}"
        return self._filled(left, f"{{it}} has {count}")


def _is_number(tree: ast.expr) -> bool:
    if isinstance(tree, ast.UnaryOp) and not isinstance(tree.op, ast.Not):
        return _is_number(tree.operand)
    return isinstance(tree, ast.Constant) and not isinstance(tree.value, str)


def _tree(expression: Expression) -> ast.expr:
    return ast.parse(expression.text.lower(), mode="eval").body


def condition_in_words(
    condition: Expression, phrases: Phrasebook, subjects: Mapping[str, str] = _SUBJECTS
) -> str:
    """To follow "if"."""
    return _Teller(phrases, condition.names, subjects).clause(_tree(condition))


def amount_in_words(amount: Expression, phrases: Phrasebook) -> str:
    return _Teller(phrases, amount.names, _SUBJECTS).noun(_tree(amount))
