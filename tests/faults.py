"""Kills and full disks, at little cost and with no process to start."""

import os
import shutil
from contextlib import contextmanager

import pytest

FILE_OPERATIONS = ("link", "mkdir", "rename", "replace", "rmdir", "unlink")


def contents(folder):
    """By relative path: each file's bytes, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def after_each_kill(folder, job):
    """Runs `job`, then yields once for each state that it took `folder` through, with the folder in it.

    The disk is read around every operation that makes, moves or removes a name. What is still in a buffer
    is missing there, just as after a kill.
    """
    states = []

    def look():
        if (state := contents(folder)) not in states:
            states.append(state)

    def watched(operation):
        def call(*arguments, **keywords):
            look()
            operation(*arguments, **keywords)
            look()

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in FILE_OPERATIONS:
            patch.setattr(os, name, watched(getattr(os, name)))
        job()
    assert len(states) > 3
    for state in states:
        shutil.rmtree(folder)
        folder.mkdir()
        for name, content in sorted(state.items()):
            if content is None:
                (folder / name).mkdir()
            else:
                (folder / name).write_bytes(content)
        yield state


@contextmanager
def room_for(size):
    """The system cuts short, and then refuses, any write that takes a file beyond `size` bytes."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
