from datetime import date

import pytest

from evaleco_env.errors import ConfigError
from evaleco_env.storage import spreadsheets as tables
from evaleco_env.storage.spreadsheet_cells import DateOrder, DecimalMark
from evaleco_env.storage.spreadsheets import read_sheet

CLEAN = "name,value,day\nMüller,0.5,2024-02-01\nHeron,12.25,2023-11-23\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, ["name", "value", "day"])

    return read


def column_of(*cells):
    return "name\tvalue\n" + "".join(f"x\t{cell}\n" for cell in cells)


SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "letter case": CLEAN.replace("name,value,day", "NAME, Value ,Day"),
    "title rows": "sep=,\nScores; all of them, by name\n,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing commas": CLEAN.replace("01\n", "01,,\n"),
    "repeated header": CLEAN.replace("Heron", "name,value,day\nHeron"),
    "full width": CLEAN.replace("0.5", "０.５"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, how):
    sheet = read(SAVED[how])
    assert sheet.texts(sheet.require("name")) == ["Müller", "Heron"]
    assert sheet.numbers(sheet.require("value")) == [(0.5, False), (12.25, False)]
    assert sheet.dates(sheet.require("day")) == [date(2024, 2, 1), date(2023, 11, 23)]


def test_lines_count_titles_and_breaks_inside_cells(read):
    assert read('Title\n\nname,value\n"two\nlines",1\n\nx,2\n').lines == [4, 7]


@pytest.mark.parametrize(
    "text",
    [
        *("2024/2/13", "20240213", "2024-02-13T23:30:00-05:00", "13.02.2024", "13/02/24", "2/13/2024 4:28"),
        *("13 February 2024 4:28pm", "Feb 13th, 2024", "13-Feb-24", "45335"),
    ],
)
def test_date_spellings(read, text):
    assert read(column_of(text)).dates(1) == [date(2024, 2, 13)]


def test_a_date_needs_a_year_and_a_month(read):
    days = read(column_of("2024", "13 February", "soon", "31/02/2024", "March 2024")).dates(1)
    assert days == [None, None, None, None, date(2024, 3, 1)]


def test_the_order_of_day_and_month_is_proved_or_asked_for(read):
    assert read(column_of("01/02/2024", "13/02/2024")).dates(1)[0] == date(2024, 2, 1)
    assert read(column_of("01/02/2024", "02/13/2024")).dates(1)[0] == date(2024, 1, 2)
    doubtful = read(column_of("03/03/2024", "01/02/2024"))
    with pytest.raises(ConfigError, match=r"line 3: '01/02/2024'.*--date-order"):
        doubtful.dates(1)
    assert doubtful.dates(1, DateOrder.MONTH_FIRST)[1] == date(2024, 1, 2)
    with pytest.raises(ConfigError, match=r"line 4: '01/02/2024' may be 2024-02-01 or 2024-01-02"):
        read(column_of("13/02/2024", "02/13/2024", "01/02/2024")).dates(1)


def test_an_option_that_the_column_contradicts_is_refused(read):
    with pytest.raises(ConfigError, match="line 3: '02/13/2024' contradicts --date-order dmy"):
        read(column_of("01/02/2024", "02/13/2024")).dates(1, DateOrder.DAY_FIRST)
    with pytest.raises(ConfigError, match="contradicts --decimal comma"):
        read(column_of("8.125", "0.5")).numbers(1, DecimalMark.COMMA)
    assert read(column_of("0.5")).numbers(1, DecimalMark.COMMA) == [(0.5, False)]


def test_the_decimal_mark_is_proved_or_asked_for(read):
    assert read(column_of("1,234", "0,5")).numbers(1)[0].value == 1.234
    assert read(column_of("1,234", "0.5")).numbers(1)[0].value == 1234
    doubtful = read(column_of("7", "1,234"))
    with pytest.raises(ConfigError, match=r"line 3: '1,234'.*--decimal"):
        doubtful.numbers(1)
    assert doubtful.numbers(1, DecimalMark.COMMA)[1].value == 1.234


def test_percentages_and_cells_that_are_no_numbers(read):
    numbers = read(column_of("77.5%", "8 %", "n/a", "inf", "1e999", "about 3")).numbers(1)
    assert numbers == [(77.5, True), (8, True), None, None, None, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (CLEAN.encode("cp1252"), "Save it as UTF-8"),
        ("name,value\nx,0,5\n", "line 2 has 3 cells"),
        ('name,value\nx,1\n"y,2\nz,3\n', "line 3: .*quote left open"),
        ("name,vlaue\nx,1\n", "Is 'vlaue' meant"),
        ("name,value,Value\nx,1,2\n", "more than one column"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ConfigError, match=message):
        read(content).require("value")


@pytest.mark.parametrize(
    ("body", "limit"),
    [("x,1\n" * 100_001, "lines"), ("," * 2_000_001, "cells"), ("," * 5_000 + "\n" * 1_000, "cells")],
    ids=["long", "wide", "padded"],
)
def test_a_table_past_a_limit_is_refused(read, body, limit):
    with pytest.raises(ConfigError, match=f"more than the limit of .* {limit}"):
        read("name,value" + ("" if body.endswith("\n\n") else "\n") + body)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(tables, "MOST_BYTES", 10)
    with pytest.raises(ConfigError, match="larger than the limit"):
        read(CLEAN)
