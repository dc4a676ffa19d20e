"""What commands print. Text is never read as markup, so users' names stay as they were written."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

PIPED_WIDTH = 160
SECONDS_BETWEEN_LINES = 5.0  # of progress, where there is no terminal to redraw


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    return console


def say(text: str = "") -> None:
    _console().print(text, soft_wrap=True)


def warn(text: str) -> None:
    _console(stderr=True).print(text, soft_wrap=True)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        drawn.add_column(Text(name), overflow="fold")
    for row in rows:
        drawn.add_row(*map(Text, row))
    console = _console()
    console.print(Text(f"\n{title}", style="bold"), soft_wrap=True)
    console.print(drawn)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[..., None]]:
    """Yields `report(done, remark="")`, which draws a bar, or in a log writes a line now and then."""
    console = _console(stderr=True)
    last_line = -SECONDS_BETWEEN_LINES
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[remark]}", markup=False),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=total, remark="")

        def report(done: int, remark: str = "") -> None:
            nonlocal last_line
            bar.update(task, completed=done, remark=remark)
            if bar.disable and (done >= total or time.monotonic() - last_line >= SECONDS_BETWEEN_LINES):
                last_line = time.monotonic()
                console.print(
                    f"{title}: {min(done, total):,} of {total:,}  {remark}".rstrip(), soft_wrap=True
                )

        yield report


def late_progress(stack: ExitStack, title: str) -> Callable[[int, int, str], None]:
    """Gives `report(done, total, remark)`. The bar appears with the first report, after a job's checks."""
    bar = None

    def report(done: int, total: int, remark: str) -> None:
        nonlocal bar
        bar = bar or stack.enter_context(progress(title, total))
        bar(done, remark)

    return report
