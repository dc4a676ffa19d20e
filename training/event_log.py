"""Stable-Baselines3's scalars as a file for TensorBoard."""

import time
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from evaleco_env.text_files import writing


class EventLog(KVWriter):
    """TensorBoard's own writer runs in a thread, which dies with a traceback when the disk is full."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"  # a resume follows, in a new file
        self._append(file_version="brain.Event:2")

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0) -> None:
        scalars = [
            Summary.Value(tag=key, simple_value=float(value))
            for key, value in key_values.items()
            if "tensorboard" not in (key_excluded[key] or ())
        ]
        self._append(step=step, summary=Summary(value=scalars))

    def close(self) -> None:
        pass

    def _append(self, **fields: Any) -> None:
        with writing(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
