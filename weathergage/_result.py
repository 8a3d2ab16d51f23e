"""A command's result: its JSON, and the ways to look at it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from analysis.present.blocks import Block, Picture, Table, Text
from analysis.present.render import as_csv, as_markdown, as_short_text, as_text, csv_file
from analysis.questions.battle.records import records
from analysis.questions.price.result import PriceResult
from analysis.questions.voyage import records as voyages
from analysis.results import SCHEMA, Header
from sim import VERSION
from sim.errors import InputError, place, show, unknown
from sim.run.runner import Runner
from sim.scenario.matchup import Matchup
from weathergage._commands import KINDS
from weathergage._files.text import announce, as_json, path_of, read_json
from weathergage._outputs.forms import Out, claim_out
from weathergage._outputs.ownership import sealed
from weathergage._outputs.priced import priced
from weathergage._outputs.writing import save
from weathergage._progress import progress_bar
from weathergage._restored import damage_told, lab_behind, networks_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_RESULT_BYTES = 1 << 30
MOST_RECORDS = 2_000_000  # a duel's then take about a gigabyte
_THE_REST = "--details gives the rest."


def _warned(picture: Picture) -> Picture:
    from analysis.present.figures import undrawable

    if letters := undrawable(picture):
        announce(
            f"no font here has {show(letters)}, so the figure shows boxes. Save it as .svg or .html, "
            "which use a browser's fonts."
        )
    return picture


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which covers the luck of the dice."""

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return float(self.value)


class Result:
    """What every command returns. It prints as its answer, and shows as a table and a picture.

    >>> result = wg.battle("sloop:raker", "galleon:brawler", battles=2000)
    >>> result.score.low < result.score.value < result.score.high < 0.5
    True
    >>> list(result.tables["outcomes"].columns)[:2]
    ['outcome', 'value']
    >>> result.records().shape[0]
    2000
    """

    __module__ = "weathergage"

    def __init__(self, data: Header, inputs: Sequence[Path] = (), details: bool = False) -> None:
        self._data, self._kind, self._details = data, KINDS[data["kind"]], details
        self._inputs = [each.absolute() for each in inputs]  # which saving it must not replace

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        copied: dict[str, Any] = json.loads(
            json.dumps(self._data)
        )  # so that no two places share a part
        return copied

    def to_frame(self) -> Any:
        """What `--csv` prints, as a tidy pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._kind.rows(self._data))

    @property
    def score(self) -> Estimate:
        """Side a's share of the wins, with each stalemate as half; or of voyages, those completed."""
        if (found := cast(Any, self._data).get("score")) is None:
            raise AttributeError(
                f"a result of {self._data['kind']} has no single score. Its figures are in .tables."
            )
        return Estimate(found["value"], found["low"], found["high"])

    @property
    def tables(self) -> dict[str, Any]:
        """Each of its tables by name, as a DataFrame. An estimate has `_low` and `_high` columns."""
        import pandas as pd

        found = (each for each in self._blocks if isinstance(each, Table) and each.rows)
        return {each.name: pd.DataFrame(each.flat()) for each in found}

    def records(self) -> Any:
        """A DataFrame with a row for each battle or voyage. They are played again, on the same dice."""
        import pandas as pd

        data = cast(Any, self._data)
        if data["kind"] not in ("battle", "voyage"):
            raise InputError(
                f"a result of {data['kind']} has no records. Allowed: one of battle or voyage."
            )
        if data["battles"] > MOST_RECORDS:
            raise InputError(
                f"it has {data['battles']:,} battles, and the limit for a DataFrame is "
                f'{MOST_RECORDS:,}. Write them to a file instead: records="battles.parquet".'
            )
        with progress_bar() as progress:
            runner, report = Runner(progress=progress), progress.step("Playing")
            with damage_told():
                if data["kind"] == "voyage":
                    legs = voyages.legs_in(data, networks_in(data))
                    runs = voyages.records(runner, legs, data, report)
                    column, counts = "completed", {True: data["score"]["value"] * data["battles"]}
                else:
                    matchup = Matchup.from_dict(data, networks_in(data))
                    runs = records(runner, matchup, data["seed"], data["battles"], report)
                    column, counts = "outcome", data["counts"]
            frame = pd.concat(map(pd.DataFrame, runs), ignore_index=True)
        if any((frame[column] == key).sum() != round(n) for key, n in counts.items()):
            raise InputError(
                "these battles now end otherwise than the result says, so it was edited or is from "
                "another release. Use rerun, and take the records of its result."
            )
        return frame

    def plot(self, name: str | None = None, *, ax: Any = None) -> "Figure":
        """The main figure or, by name, another; on the given matplotlib axes or on new ones."""
        from analysis.present.figures import draw

        return draw(_warned(self._picture(name)), ax)

    @property
    def details(self) -> str:
        """What `--details` prints: the answer, and every table."""
        return as_text(self._blocks)

    def save(self, path: Any, *, force: bool = False) -> None:
        """Write it in the form that the file's name ends in; as JSON if that names no format."""
        self._write(claim_out(path, self._kind, force, self._inputs))

    def __repr__(self) -> str:
        if self._details:
            return self.details
        told = self._kind.told(self._data)
        if not self._kind.is_a_list:
            return as_short_text(told, _THE_REST)
        has_more = any(
            isinstance(b, Table) and not b.restates for b in self._kind.details(self._data)
        )
        return as_text([*told, Text(_THE_REST, "note")] if has_more else told)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._data == other._data

    def _repr_html_(self) -> str:
        from analysis.report.page import fragment

        return fragment(self._kind.told(self._data), self._kind.details(self._data), self._details)

    @property
    def _blocks(self) -> list[Block]:
        return self._kind.shown(self._data)

    def _picture(self, name: str | None = None) -> Picture:
        pictures = {each.name: each for each in self._blocks if isinstance(each, Picture)}
        if not pictures:
            raise InputError(f"the result of {self._data['kind']} has no figure.")
        if name is not None and name not in pictures:
            raise unknown("figure", name, pictures)
        return pictures[name or next(iter(pictures))]

    def _text(self, form: str) -> str:
        data, kind = self._data, self._kind
        if form == "json":
            return as_json(data)
        if form == "csv":
            return as_csv(self._kind.rows(self._data))
        if form == "toml" and kind.as_toml:
            return kind.as_toml(data)
        if form in ("toml", "tsv"):
            return priced(None, cast(PriceResult, data), form).decode("utf-8-sig")
        if form == "html" and kind.as_page:
            if kind.for_print and not cast(Any, data)["pages"]:
                with lab_behind(data) as lab:
                    data = kind.for_print(lab, data)
            return kind.as_page(data)
        if form == "md" and kind.as_markdown:
            return kind.as_markdown(data)
        if form == "html":
            from analysis.report.page import page

            return page(f"weathergage {data['kind']}", self._blocks)
        body = as_markdown(self._blocks) if form == "md" else self.details + "\n"
        return f"{body}\nMade by weathergage {VERSION}\n"

    def _bytes(self, form: str) -> bytes:
        if form in ("png", "svg"):
            from analysis.present.figures import image

            return image(_warned(self._picture()) if form == "png" else self._picture(), form)
        if form == "xlsx":
            from analysis.present.workbook import as_workbook

            return as_workbook(self._kind.sheets(self._data))
        return (csv_file if form == "csv" else str.encode)(self._text(form))

    def _write(self, out: Out) -> None:
        assert out.form
        save(out.path, sealed(self._bytes(out.form), out.form, self._kind.name), self._kind.name)


def load(path: Any) -> Result:
    """A result that was saved as JSON, by this release or an earlier one.

    >>> result = wg.battle("sloop:raker", "frigate:brawler", battles=1000, out="duel.json")
    >>> wg.load("duel.json") == result
    True
    """
    with place(str(path_of(path))):
        data = read_json(path, MOST_RESULT_BYTES)
        if not isinstance(data, dict) or "schema" not in data:
            raise InputError("it is not a weathergage result. Save one with --out NAME.json.")
        if data["schema"] != SCHEMA or str(data.get("kind")) not in KINDS:
            raise InputError(
                f"it has schema {show(data['schema'])} and kind {show(data.get('kind'))}. This release reads "
                f"schema {SCHEMA}; a later one needs a later weathergage."
            )
        result = Result(cast(Header, data))
        with damage_told():
            result._blocks  # noqa: B018  # so that what cannot be shown is refused now
    return result
