"""The shape of the result of `train`."""

from collections.abc import Sequence

from analysis.results import Brief, Experiment, Slack


class TrainResult(Experiment, Brief):
    learned: Sequence[str]  # the sides
    slack: Slack
