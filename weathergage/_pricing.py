"""From the options of `price` to its result, and to the user's sheet with the costs."""

from typing import Any, cast

from analysis.questions.price.command import MOST_BUDGET, price
from analysis.questions.price.result import PriceResult
from sim.system import system_named
from weathergage._files.output import atomically
from weathergage._files.ownership import remember, sealed
from weathergage._files.priced import is_a_sheet, priced
from weathergage._files.text import announce
from weathergage._lab import out_of, run, whole
from weathergage._options import Options
from weathergage._result import Result


def read_budget(budget: object) -> int | None:
    return cast(int | None, whole("budget", budget, 5, MOST_BUDGET))


def run_price(budget: object, options: Options) -> Result:
    asked, source, out = read_budget(budget), options.get("ships"), out_of(options, "price")
    if not (out and out.form and is_a_sheet(out.form, source)):
        return run(options, lambda lab: price(lab, asked), "price")
    rest: dict[str, Any] = {**options, "out": None}
    result = run(cast(Options, rest), lambda lab: price(lab, asked), "price")
    data = cast(PriceResult, result._data)
    content = priced(source, data, system_named(data["system"]), out.form)
    if source is not None and options.get("roster"):
        announce(f"in {out.path}, any ship that --roster left out keeps its old cost.")
    out_of(options, "price")  # again, as the file may have been edited meanwhile
    with atomically(out.path) as file:
        file.write(sealed(content, out.form, "price") if out.form == "toml" else content)
    remember(out.path, "price")
    return result
