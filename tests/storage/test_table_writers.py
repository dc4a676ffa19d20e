import csv
import io

import numpy as np
import pytest

from evaleco_env.storage.tables import Markdown, csv_text, escaped, markdown_table


def test_values_are_spelled_as_the_stored_formats_spell_them():
    row = ["a,b", -1, -0.1, np.float64(1 / 3), np.int64(-2), True, np.False_, None, float("nan")]
    assert csv_text([row]) == '"a,b",-1,-0.1,0.3333333333333333,-2,true,false,,\r\n'
    assert csv_text([[-1 / 3, 10**12]], digits=3, newline="\n") == "-0.333,1000000000000\n"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("text", ["=1+1", " +1", "-A1", "@A1", "a;=1", "a\t=1", "a\n=1", "a\r=1", 'a;"=1'])
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(text, delimiter):
    lines = csv.reader(io.StringIO(csv_text([[text, text], [1, text]], newline="\n")), delimiter=delimiter)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for line in lines for cell in line)


def test_markdown_cells_are_escaped_once_unless_they_are_markdown():
    rows = [["a|b\n<i>", escaped("*x*")], [Markdown("[run](a.md)"), 0.5]]
    assert markdown_table(["Name", "Value"], rows).splitlines() == [
        "| Name | Value |",
        "| --- | --- |",
        r"| a\|b \<i\> | \*x\* |",
        "| [run](a.md) | 0.5 |",
    ]
