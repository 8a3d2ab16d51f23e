"""The condition language of strategies, modifiers and Charms.

Text is parsed with `ast`, checked against a whitelist and turned into closures over lanes.
It is never executed.
"""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, TypeVar, cast

import numpy as np

from sim.core.arrays import Mask, anywhere, both, either, least, most, negate
from sim.core.policy import Name, Value, View
from sim.errors import InputError, show, unknown
from sim.scenario.house_rules.names import is_word, key_of, word_in

LONGEST = 400
DEEPEST = 30
LARGEST = 1_000_000
ALLOWED = "names, numbers, and, or, not, < <= == != >= >, in, + - * /, min(), max() and abs()"

_SMALL = 127  # what the narrowest integers hold
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_COMPARE = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}


_Node = Callable[[View], Value]
_Test = Callable[[View], Mask]
_T = TypeVar("_T")


@dataclass(frozen=True)
class Expression:
    text: str
    reads: frozenset[str] = field(compare=False)
    value: _Node = field(compare=False, repr=False)
    holds: _Test = field(compare=False, repr=False)
    names: Mapping[str, Name] = field(compare=False, repr=False)  # that it might have read


def parse(source: object, names: Mapping[str, Name]) -> Expression:
    """Compile text, or a bare number or truth value, that may read these names."""
    if not isinstance(source, str | int | float):
        raise InputError(f"{show(source)} is not a condition. Write it as text, in quotes.")
    text = str(source).lower() if isinstance(source, bool) else " ".join(str(source).split())
    if len(text) > LONGEST:
        raise InputError(f"a condition has {len(text):,} characters. The limit is {LONGEST}.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.lower(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"cannot read the condition {show(text)}. Allowed: {ALLOWED}.") from None
    compiler = _Compiler(names)
    try:
        node = compiler.node(tree, 0)
    except InputError as error:
        raise InputError(f"in the condition {show(text)}, {error}") from None
    return Expression(text, frozenset(compiler.reads), node, _test(tree, node), names)


def conjuncts(condition: Expression) -> Iterator[Expression]:
    """The conditions that `and` joins."""
    trees = [ast.parse(condition.text.lower(), mode="eval").body]
    for tree in trees:
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
            trees += tree.values
        else:
            yield parse(ast.unparse(tree), condition.names) if trees[1:] else condition


def outside_brackets(text: str) -> list[str]:
    """Text cut at its commas, but for those in brackets, which belong to a condition."""
    parts = [""]
    for letter in text:
        if letter == "," and sum(map(parts[-1].count, "([")) <= sum(map(parts[-1].count, ")]")):
            parts.append("")
        else:
            parts[-1] += letter
    return parts


def _truth(value: Value) -> Mask:
    if isinstance(value, np.ndarray):
        return cast(Mask, value if value.dtype.kind == "b" else value != 0)
    return bool(value)


def _test(tree: ast.expr, node: _Node) -> _Test:
    if isinstance(tree, ast.Compare | ast.BoolOp) or isinstance(getattr(tree, "op", None), ast.Not):
        return cast(_Test, node)
    return lambda view: _truth(node(view))


def _widen(value: Value) -> Any:
    """Room for any sum that fits in a condition, since narrow integers wrap in silence."""
    if not isinstance(value, np.ndarray):
        return value.item() if isinstance(value, np.generic) else value
    if value.dtype.kind == "f":
        return value
    return value.astype(np.int32 if value.itemsize < 4 else np.int64)


def _is_small(value: Value) -> bool:
    return value.itemsize == 1 if isinstance(value, np.ndarray) else abs(float(value)) <= _SMALL


def _real(value: Value) -> Any:
    return value.astype(float) if isinstance(value, np.ndarray) else float(value)


def _arithmetic(apply: Callable[[Any, Any], Value], one: Value, other: Value) -> Value:
    """Most sums and products are of two small numbers, which int16 holds at little cost."""
    if _is_small(one) and _is_small(other):
        one, other = (
            each.astype(np.int16) if isinstance(each, np.ndarray) else _widen(each)
            for each in (one, other)
        )
        return apply(one, other)
    room = _real if apply is operator.mul else _widen
    return apply(room(one), room(other))


def _extreme(name: str, one: Any, other: Any) -> Any:
    if all(np.asarray(each).dtype.kind == "i" for each in (one, other)):
        return (least if name == "min" else most)(one, other)
    return (np.minimum if name == "min" else np.maximum)(_real(one), _real(other))


def _kept(text: str, node: Callable[[View], _T]) -> Callable[[View], _T]:
    """Rules repeat their comparisons, so a view keeps each under its text."""

    def kept(view: View) -> _T:
        found: _T | None = view.known.get(text)
        if found is None:
            found = view.known[text] = node(view)
        return found

    return kept


class _Compiler:
    def __init__(self, names: Mapping[str, Name]) -> None:
        self.names = names
        self.reads: set[str] = set()

    def node(self, tree: ast.expr, depth: int) -> _Node:
        if depth > DEEPEST:
            raise InputError(f"the nesting is deeper than the limit of {DEEPEST}.")

        def sub(child: ast.expr) -> _Node:
            return self.node(child, depth + 1)

        match tree:
            case ast.Name(id="true" | "false" as truth):
                return lambda _: truth == "true"
            case ast.Name() | ast.Attribute(value=ast.Name()):
                name = self._name(tree)
                words = self.names[name].words
                if words and not self.names[name].counts:
                    raise InputError(f"compare {name} with a word, as in {name} == '{words[0]}'.")
                return lambda view: view.value(name)
            case ast.Constant(value=int() | float() as number):
                if not abs(number) <= LARGEST:
                    raise InputError(f"{show(number)} is past the limit of {LARGEST:,}.")
                return lambda _: number
            case ast.BoolOp(op=op, values=values):
                return _joined(isinstance(op, ast.And), [_test(each, sub(each)) for each in values])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                test = _test(operand, sub(operand))
                return lambda view: negate(test(view))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=operand):
                inner, sign = sub(operand), -1 if isinstance(op, ast.USub) else 1
                return lambda view: sign * _widen(inner(view))
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult() as op, right=right):
                one, other = sub(left), sub(right)
                apply = _ARITHMETIC[type(op)]
                if self._bound(tree) > _SMALL:
                    apply = partial(_arithmetic, apply)
                return _kept(ast.unparse(tree), lambda view: apply(one(view), other(view)))
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                by = right.value if isinstance(right, ast.Constant) else None
                if not isinstance(by, int | float) or not 0.001 <= by <= LARGEST:
                    raise InputError("/ must be followed by a plain number above 0.")
                inner = sub(left)
                return lambda view: _real(inner(view)) / by
            case ast.Compare(left=left, ops=ops, comparators=rest):
                pairs = zip([left, *rest], ops, rest, strict=False)
                return _joined(True, [self._compare(*pair, sub) for pair in pairs])
            case ast.Call(func=ast.Name(id="abs"), args=[argument], keywords=[]):
                inner = sub(argument)
                return lambda view: abs(_widen(inner(view)))
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, _, *_], keywords=[]):
                parts = [sub(each) for each in tree.args]
                return lambda view: reduce(partial(_extreme, name), [part(view) for part in parts])
        raise InputError(f"{show(ast.unparse(tree))} is not allowed. Allowed: {ALLOWED}.")

    def _bound(self, tree: ast.expr) -> float:
        """On the size of a sum or product of whole numbers, and of each step in it."""
        match tree:
            case ast.Constant(value=int() as number):
                return max(abs(number), 1)
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult() as op, right=right):
                one, other = self._bound(left), self._bound(right)
                return one * other if isinstance(op, ast.Mult) else one + other
        name = self.names.get(ast.unparse(tree).removeprefix("me."))
        return name.bound if name and name.bound else math.inf

    def _name(self, tree: ast.expr) -> str:
        name = ast.unparse(tree).removeprefix("me.")
        if name not in self.names:
            raise unknown("name", name, (each for each in self.names if " " not in each))
        self.reads.add(name)
        return name

    def _compare(
        self, left: ast.expr, op: ast.cmpop, right: ast.expr, sub: Callable[[ast.expr], _Node]
    ) -> _Test:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List):
            found = _joined(False, [self._compare(left, ast.Eq(), e, sub) for e in right.elts])
            return found if isinstance(op, ast.In) else lambda view: negate(found(view))
        if type(op) not in _COMPARE:
            raise InputError(f"that comparison is not allowed. Allowed: {ALLOWED}.")
        compare: Any = _COMPARE[type(op)]
        if _is_text(left) or _is_text(right):
            named, quoted = (left, right) if _is_text(right) else (right, left)
            if isinstance(op, ast.Eq | ast.NotEq) and (is_it := self._is_word(named, quoted)):
                return is_it if isinstance(op, ast.Eq) else lambda view: negate(is_it(view))
            name, index = self._word(named, quoted)
            words = [
                word
                for word in range(len(self.names[name].words))
                if (compare(word, index) if _is_text(right) else compare(index, word))
            ]
            return _kept(f"{name} in {words}", lambda view: view.among(name, words))
        one, other = sub(left), sub(right)
        text = ast.unparse(ast.Compare(left, [op], [right]))
        # Where it holds in no lane, the rest of its rule folds away.
        if isinstance(right, ast.Constant):
            return _kept(text, lambda view: anywhere(compare(one(view), right.value)))
        return _kept(text, lambda view: anywhere(compare(one(view), other(view))))

    def _is_word(self, named: ast.expr, text: Any) -> _Test | None:
        """Not by way of the other words, as a house rule may add to them."""
        words = self.names[name := self._name(named)].words
        if text.value in words:
            index = [words.index(text.value)]
            return _kept(f"{name} in {index}", lambda view: view.among(name, index))
        if not words or (flag := is_word(name, key_of(text.value))) not in self.names:
            return None
        self.reads.add(flag)
        return lambda view: _truth(view.value(flag))

    def _word(self, named: ast.expr, text: Any) -> tuple[str, int]:
        name = self._name(named)
        words = self.names[name].words
        if not words:
            raise InputError(f"{name} is a number, so it cannot be {show(text.value)}.")
        if text.value not in words:
            flags = (each for each in self.names if each.startswith(f"{name} == "))
            raise unknown(name, text.value, [*words, *map(word_in, flags)])
        return name, words.index(text.value)


def _is_text(tree: ast.expr) -> bool:
    return isinstance(tree, ast.Constant) and isinstance(tree.value, str)


def _joined(all_of: bool, parts: list[_Test]) -> _Test:
    def every(view: View) -> Mask:
        result: Mask = True
        for part in parts:
            if (holds := part(view)) is False:
                return False
            result = both(result, holds)
        return result

    def any_(view: View) -> Mask:
        result: Mask = False
        for part in parts:
            if (result := either(result, part(view))) is True:
                break
        return result

    return parts[0] if len(parts) == 1 else every if all_of else any_
