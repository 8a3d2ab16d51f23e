"""A priority list, read the slow way: Python itself evaluates the tests' own conditions."""

from functools import cache


@cache
def _compiled(text):
    return compile(text, "<condition>", "eval")


class Names:
    """Looks each name up only when a condition reads it."""

    def __init__(self, look_up, **others):
        self.look_up, self.others = (
            look_up,
            {"true": True, "false": False, "min": min, "max": max, "abs": abs, **others},
        )

    def __getitem__(self, name):
        return self.others[name] if name in self.others else self.look_up(name)

    __getattr__ = __getitem__


def value(text, names):
    return eval(_compiled(str(text)), {}, names)


def rules_of(strategy, questions, question):
    return [*strategy.written.get(question, []), *questions[question].fallback]


def decide(rules, names, legal, below):
    """The first rule that applies and has a legal choice, and that choice."""
    for rule in rules:
        if value(rule.get("when", "true"), names):
            listed = rule["do"] if isinstance(rule["do"], list) else [rule["do"]]
            open_ = [option for option in listed if legal(option, rule)]
            if open_:
                return rule, open_[below(len(open_)) if len(listed) > 1 else 0]
    raise LookupError("no rule decides")
