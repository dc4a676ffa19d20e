"""Users' tables. A cell is read as it was meant, or is said to be unreadable."""

import csv
import io
from datetime import date, timedelta

from evaleco_env.storage.spreadsheet_cells import DateOrder, DecimalMark
from evaleco_env.storage.spreadsheets import read_sheet
from evaleco_env.studies.validation.reading import read_leaderboards
from evaleco_env.studies.validation.real import real_side
from tests.fuzz.fuzzing import garbled, save, survey

DATES = (
    *("{y}-{m:02}-{d:02}", "{y}/{m}/{d}", "{y}{m:02}{d:02}", "{d} {name} {y}", "{name} {d}, {y}"),
    *("{a}/{b}/{y}", "{a:02}-{b:02}-{y}", "{a}.{b}.{y}", "{a} {b} {y}", "{a} / {b} / {y}", "{a}-{b}/{y}"),
    *("{a:02}{b:02}{y}", "{a}/{b}/{short:02}", "{a:02}{b:02}{short:02}", "{y}-{d:02}-{m:02}"),
)
BESIDE_DATES = ("{}", "{}", "{}", "Mon {}", "{} 10:30", "10:30 {}", "({})", "on {}")
BESIDE_NUMBERS = ("{}", "{}", "{}%", "{} %", "{}²", "{}¹", "{}₂", "①{}", "{}*", "~{}", "{}±2", "{}'5", "{} 5")


def some_day(luck):
    return date(2020, 1, 1) + timedelta(luck.randrange(2000))


def column(tmp_path, cell):
    return read_sheet(save(tmp_path / "table.tsv", f"name\tvalue\nx\t{cell}\n"), ["name", "value"])


def test_dates(tmp_path):
    def make(luck):
        day, order, form = some_day(luck), luck.choice(list(DateOrder)), luck.choice(DATES)
        a, b = (day.day, day.month) if order is DateOrder.DAY_FIRST else (day.month, day.day)
        parts = {"y": day.year, "short": day.year % 100, "m": day.month, "d": day.day, "name": f"{day:%b}"}
        if form == DATES[-1]:  # with the year first, the month is next; if it cannot be, this is no date
            day = day.replace(month=day.day, day=day.month) if day.day <= 12 else None
        return luck.choice(BESIDE_DATES).format(form.format(a=a, b=b, **parts)), order, day

    def check(case):
        text, order, day = case
        assert column(tmp_path, text).dates(1, order)[0] in (day, None)

    survey(400, make, check)


def test_numbers(tmp_path):
    def make(luck):
        value, mark = round(luck.uniform(-1, 10 ** luck.randint(0, 5)), 2), luck.choice(list(DecimalMark))
        text = f"{value:_}".replace(".", "." if mark is DecimalMark.POINT else ",")
        grouping = luck.choice(("", " ", "'", "\u202f", "," if mark is DecimalMark.POINT else "."))
        return luck.choice(BESIDE_NUMBERS).format(text.replace("_", grouping)), mark, value

    def check(case):
        text, mark, value = case
        (number,) = column(tmp_path, text).numbers(1, mark)
        assert number is None or number == (value, "%" in text)

    survey(400, make, check)


def test_leaderboards(tmp_path):
    def make(luck):
        text = io.StringIO()
        quoting = luck.choice((csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
        writer = csv.writer(text, delimiter=luck.choice(",;\t|"), quoting=quoting)
        writer.writerow(["model", "benchmark", "score", "date", "lab"])
        for row in range(12):
            writer.writerow([f"model{row}", "Quiz", round(luck.random(), 3), some_day(luck), "Lab"])
        return garbled(luck, text.getvalue())

    def check(text):
        boards = read_leaderboards([save(tmp_path / "table.csv", text)])
        (account,) = boards.accounts
        assert account.rows == account.used + sum(map(len, account.left_out.values()))
        for result in (result for results in boards.results.values() for result in results):
            assert 0 <= result.score <= 1 and 1950 <= result.day.year < 2100
        real_side(boards.results, [], 40)

    survey(200, make, check)


def test_stray_quotes_swallow_no_rows(tmp_path):
    def make(luck):
        quotes = [luck.choice(("", "", "", "", '"')) for _ in range(6)]
        return "name,value\n" + "".join(f"{quote}x{row},{row}\n" for row, quote in enumerate(quotes))

    def check(text):
        assert len(read_sheet(save(tmp_path / "table.csv", text), ["name"]).rows) == 6

    survey(50, make, check)
