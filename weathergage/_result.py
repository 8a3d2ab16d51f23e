"""A command's result: its JSON, and the ways to look at it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from analysis.present.blocks import Picture
from analysis.present.kinds import VIEWS, rows, sheets, view
from analysis.present.render import as_csv, as_markdown, as_text, csv_file
from analysis.questions.advise.result import PlaybookResult
from analysis.questions.encounter.result import EncounterResult
from analysis.questions.listings.result import RulesFileResult
from analysis.questions.price.result import PriceResult
from analysis.questions.tune.result import TuneResult
from analysis.results import SCHEMA, Header
from sim import VERSION
from sim.commands import command_line
from sim.errors import InputError, place, show, unknown
from sim.system import system_named
from weathergage._files.forms import Out, claim_out
from weathergage._files.output import atomically
from weathergage._files.ownership import remember, sealed
from weathergage._files.rules import toml_text
from weathergage._files.text import announce, as_json, path_of, read_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_RESULT_BYTES = 1 << 30
NO_EXACT_PLAYBOOK = (
    "an exact playbook is a table, not a strategy. Add --expert for one that can be saved as TOML."
)


def _copied(value: object) -> object:
    """Unlike `deepcopy`, it gives each place its own copy of what the result shares between them."""
    if isinstance(value, dict):
        return {key: _copied(each) for key, each in value.items()}
    return [_copied(each) for each in value] if isinstance(value, list) else value


def _warned(picture: Picture) -> Picture:
    from analysis.present.figures import undrawable

    if letters := undrawable(picture):
        announce(
            f"no font here has {show(letters)}, so the figure shows boxes. Save it as .svg or .html, "
            "which use a browser's fonts."
        )
    return picture


def _opponent_file(data: EncounterResult) -> str:
    if not data["encounters"]:
        raise InputError("nothing meets the wishes, so there is no opponent to save.")
    first = data["encounters"][0]
    sides = command_line("battle", data["search"]["a"], first["b"])
    return toml_text(first["rules_file"], data["system"], f"--rules, after: {sides}")


class Result:
    """What every command returns. It prints as a summary, and shows as a table and a picture."""

    __module__ = "weathergage"

    def __init__(self, data: Header, inputs: Sequence[Path] = ()) -> None:
        self._data = data
        self._inputs = [each.absolute() for each in inputs]  # which saving it must not replace

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {key: _copied(each) for key, each in self._data.items()}

    def to_frame(self) -> Any:
        """What `--csv` prints, as a tidy pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(rows(self._data))

    def plot(self, name: str | None = None, *, ax: Any = None) -> "Figure":
        """The main figure or, by name, another; on the given matplotlib axes or on new ones."""
        from analysis.present.figures import draw

        return draw(_warned(self._picture(name)), ax)

    def save(self, path: Any, *, force: bool = False) -> None:
        """Write it in the form that the file's name ends in; as JSON if that names no format."""
        self._write(claim_out(path, self._data["kind"], force, self._inputs))

    def __repr__(self) -> str:
        return as_text(view(self._data))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._data == other._data

    def _repr_html_(self) -> str:
        from analysis.report.page import fragment

        return fragment(view(self._data))

    @property
    def _found_nothing(self) -> bool:
        return any(self._data.get(key) == [] for key in ("proposals", "encounters"))

    def _picture(self, name: str | None = None) -> Picture:
        pictures = {each.name: each for each in view(self._data) if isinstance(each, Picture)}
        if not pictures:
            raise InputError(f"the result of {self._data['kind']} has no figure.")
        if name is not None and name not in pictures:
            raise unknown("figure", name, pictures)
        return pictures[name or next(iter(pictures))]

    def _text(self, form: str) -> str:
        data = self._data
        if form == "json":
            return as_json(data)
        if form == "csv":
            return as_csv(rows(data))
        if form == "toml" and data["kind"] == "rules_file":
            return cast(RulesFileResult, data)["text"]
        if form == "toml" and data["kind"] == "advise":
            if (advice := cast(PlaybookResult, data))["exact"]:
                raise InputError(NO_EXACT_PLAYBOOK)
            return toml_text(advice["playbook"], advice["system"], "--strategies")
        if form == "toml" and data["kind"] == "encounter":
            return _opponent_file(cast(EncounterResult, data))
        if form in ("toml", "tsv") and data["kind"] == "price":
            from weathergage._files.priced import priced

            roster, system = (
                cast(PriceResult, data),
                system_named(cast(PriceResult, data)["system"]),
            )
            return priced(None, roster, system, form).decode("utf-8-sig")
        if form == "html" and data["kind"] == "encounter":
            from analysis.report.handout import handout

            return handout(cast(EncounterResult, data))
        if form == "toml":
            if not (proposals := cast(TuneResult, data)["proposals"]):
                raise InputError("nothing reaches the target, so there is no proposal to save.")
            return toml_text(
                proposals[0]["rules_file"], cast(TuneResult, data)["system"], "--rules"
            )
        if form == "html":
            from analysis.report.page import page

            return page(f"weathergage {data['kind']}", view(data))
        body = as_markdown(view(data)) if form == "md" else as_text(view(data)) + "\n"
        return f"{body}\nMade by weathergage {VERSION}\n"

    def _bytes(self, form: str) -> bytes:
        if form in ("png", "svg"):
            from analysis.present.figures import image

            return image(_warned(self._picture()) if form == "png" else self._picture(), form)
        if form == "xlsx":
            from analysis.present.workbook import as_workbook

            return as_workbook(sheets(self._data))
        return (csv_file if form == "csv" else str.encode)(self._text(form))

    def _write(self, out: Out) -> None:
        assert out.form
        content = sealed(self._bytes(out.form), out.form, self._data["kind"])
        with atomically(out.path) as file:
            file.write(content)
        remember(out.path, self._data["kind"])


def load(path: Any) -> Result:
    """A result that was saved as JSON, by this release or an earlier one."""
    with place(str(path_of(path))):
        data = read_json(path, MOST_RESULT_BYTES)
        if not isinstance(data, dict) or "schema" not in data:
            raise InputError("it is not a weathergage result. Save one with --out NAME.json.")
        if data["schema"] != SCHEMA or str(data.get("kind")) not in VIEWS:
            raise InputError(
                f"it has schema {show(data['schema'])} and kind {show(data.get('kind'))}. This release reads "
                f"schema {SCHEMA}; a later one needs a later weathergage."
            )
        try:
            view(result := cast(Header, data))
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            raise InputError(
                f"it is damaged: part of the result is missing or wrong ({error})."
            ) from None
    return Result(result)
