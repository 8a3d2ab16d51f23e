"""What workers do, battles or a training, and the plain bytes that a task travels as."""

import base64
import json
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any, TypeAlias

from sim.core.network import Network
from sim.core.progress import Report
from sim.core.threads import one_thread
from sim.learn.training import Schedule
from sim.run import worker
from sim.run.trainer import Training
from sim.run.worker import Bundle, Run
from sim.scenario.matchup import Matchup

Task: TypeAlias = Bundle | Training
Done: TypeAlias = Any  # a bundle's tallies, or a training's learner


def cost(task: Task) -> float:
    """To weigh it against others of its kind."""
    return task.schedule.work if isinstance(task, Training) else worker.cost(task)


def do(task: Task, report: Report) -> Done:
    networks = isinstance(task, Training) or any(m.networks for run in task for m in run.matchups)
    with one_thread() if networks else nullcontext():
        return task.run(report) if isinstance(task, Training) else worker.play(task, report)


def pack(task: Task) -> bytes:
    head: dict[str, Any] = {}
    if isinstance(task, Training):
        matchups, parts = list(task.matchups), [each.packed for each in task.matchups]
        head["training"] = asdict(task.schedule), task.seed, base64.b64encode(task.begun).decode()
    else:
        matchups, parts = [m for run in task for m in run.matchups], [run.packed for run in task]
    head["networks"] = {k: each.written for m in matchups for k, each in m.networks.items()}
    return b"\0".join([json.dumps(head).encode(), *parts])


def unpacked(packed: bytes) -> Task:
    text, *parts = packed.split(b"\0")
    head = json.loads(text)
    networks = {digest: Network.read(each) for digest, each in head["networks"].items()}
    if "training" not in head:
        return [Run.unpacked(each, networks) for each in parts]
    schedule, seed, begun = head["training"]
    matchups = tuple(Matchup.from_dict(json.loads(each), networks) for each in parts)
    return Training(matchups, Schedule(**schedule), seed, base64.b64decode(begun))


def mismatch(worker: str, theirs: str, ours: str) -> str:
    return (
        f"{worker} has weathergage {theirs}, and this machine has {ours}. "
        "Install the same version on every worker."
    )
