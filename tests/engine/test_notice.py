"""When a user is told that the engine is compiling. The clock and the timer are the test's."""

from types import SimpleNamespace

import pytest

from evaleco_env.engine import notice


@pytest.mark.parametrize(
    ("kernels", "notices"),  # the seconds before each kernel, and those that it takes
    [
        ([(0, 1.9)], 0),
        ([(0, 12), (0.1, 3), (0.1, 0.5)], 1),
        ([(0, 0.8), (0.1, 0.8), (0.1, 0.8), (0.1, 0.8)], 1),
        ([(0, 0.7), (1.9, 0.3)], 0),
        ([(0, 12), (60, 0.7), (60, 0.7), (60, 0.7)], 1),
        ([(0, 12), (60, 12)], 2),
    ],
)
def test_it_is_given_once_in_each_wait_of_over_two_seconds(kernels, notices, monkeypatch, capsys):
    now = [0.0]

    def timer(seconds, call):
        due = now[0] + seconds
        return SimpleNamespace(start=int, join=int, cancel=lambda: now[0] >= due and call())

    monkeypatch.setattr(notice, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(notice, "threading", SimpleNamespace(Timer=timer))
    tried = notice.Notice(patience=2)
    for before, taken in kernels:
        now[0] += before
        with tried.waiting():
            now[0] += taken
    assert capsys.readouterr().err.count("\n") == notices
