"""The result of `report`, which says what was written and what was found."""

from typing import TypedDict

from analysis.present.blocks import Block, Table, Text
from analysis.results import Header


class Finding(TypedDict):
    weight: float  # roughly, how much score is at stake
    kind: str
    text: str
    figure: str
    command: str


class ReportResult(Header):
    system: str
    seed: int
    page: str
    sections: list[str]
    battles_played: int
    findings: list[Finding]
    request: dict[str, str | None]


def report(data: ReportResult) -> list[Block]:
    findings = data["findings"]
    return [
        Text(f"Wrote {data['page']}, with its figures and tables. The main findings:", "lead"),
        *(Text(each["text"], "item") for each in findings[:5]),
    ]


def all_findings(data: ReportResult) -> list[Block]:
    findings = data["findings"]
    return [
        Table(
            "report",
            "Findings",
            ("kind", "finding", "command"),
            [[f["kind"], f["text"], f["command"]] for f in findings],
        ),
    ]
