import pytest

import rlsim
from rlsim.files.tables.writer import latex_text
from tests.typesetting import typeset


def test_names_stay_text(tmp_path):
    text = typeset(latex_text(["a_b", "γ"], [["<#&>", -0.5], ["[x] 5% \\input{y}\n$", 1]]), tmp_path)
    assert text.split()[-7:] == ["<#&>", "−0.5", "[x]", "5%", "\\input{y}", "$", "1"]


def test_any_character_compiles(tmp_path):
    codes = [*range(0x250), *range(0x300, 0x308), *range(0x391, 0x3CA), *range(0x2010, 0x20A0), *range(0x2190, 0x219A)]
    names = ["".join(map(chr, codes[first : first + 20])) for first in range(0, len(codes), 20)]
    text = typeset(latex_text(["name"], [[name] for name in [*names, "Nguyễn", "中", "🙂∇√✓"]]), tmp_path)
    assert "Nguyen" in text
    assert "(U+4E2D)" in text


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_the_cliffs_long_table_keeps_every_row_on_the_page(tmp_path, size):
    result = rlsim.solve("cliff-walking")
    lines = [line.split() for line in typeset(result.to_latex(), tmp_path, size).splitlines()]
    found = [tuple(line[:2]) for line in lines if line[1:2] in (["up"], ["down"], ["left"], ["right"])]
    assert found == [(state, action) for state, row in result.q.items() for action in row]


def test_a_wide_table_with_long_words_loses_nothing(tmp_path):
    columns = ["file", *(f"optimal_from_start_{index}" for index in range(9)), "remarks"]
    rows = [["W" * 70, *(-1000.125 - index for index in range(9)), "wrong " * 300]]
    text = typeset(latex_text(columns, rows), tmp_path)
    assert text.count("wrong") == 300
    assert all(f"{1000.125 + index}" in text for index in range(9))


def test_a_table_with_no_rows_has_its_headings(tmp_path):
    assert typeset(latex_text(["state", "value"], []), tmp_path).split() == ["state", "value"]
