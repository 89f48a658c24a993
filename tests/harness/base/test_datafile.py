"""How a mistake in a data file is worded."""

from typing import Annotated

import pytest
from pydantic import AfterValidator

from pqbatch.base.datafile import (
    AtLeastOne,
    ByName,
    FileModel,
    LowerCase,
    Many,
    NotInFile,
    OneOrMany,
    Positive,
    one_of,
)
from pqbatch.errors import InputError


class Stair(FileModel):
    width: AtLeastOne
    height: Positive = 1.0

    def mistakes(self):
        if self.height > self.width:
            yield "it is too steep"


class House(FileModel):
    street: NotInFile[str] = ""
    roof: Annotated[LowerCase, one_of("flat", "gabled")] = "flat"
    names: OneOrMany[str] = ()
    floors: ByName[Many[Stair]] = {}


@pytest.fixture
def read(tmp_path, monkeypatch):
    def house(text):
        path = tmp_path / "house.toml"
        path.write_text(f"format_version = 1\n{text}")
        return House.from_toml(path.relative_to(tmp_path))

    monkeypatch.chdir(tmp_path)
    return house


def test_values_are_taken_as_people_write_them(read):
    house = read('roof = " Gabled"\nnames = "one"\nfloors.top = [{ width = 3, height = 2 }]')
    assert (house.roof, house.names) == ("gabled", ("one",))
    assert repr(house.floors["top"][0].height) == "2.0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rof = "flat"', ": unknown key 'rof'; did you mean roof?"),
        ('street = "a"', ": unknown key 'street'; choose from: floors, names, roof"),
        ('roof = "gable"', ": unknown roof 'gable'; did you mean gabled?"),
        ('names = ["a", 5]', ": entry 2 of names must be text in quotes, not 5"),
        ("floors = []", ": floors must be a table, not a list"),
        ('floors."a\\nb" = 1', ", floors: a b must be a list, not 1"),
        ("floors.top = [{ width = 1 }, {}]", ", floors, top 2: width is missing"),
        ("floors.top = [{ widht = 1 }]", ", floors, top 1: unknown key 'widht'; did you mean"),
        ("floors.top = [{ width = true }]", ", floors, top 1: width must be a whole number"),
        ("floors.top = [{ width = 0 }]", ", floors, top 1: width must be at least 1, not 0"),
        ("floors.top = [{ width = 1, height = 2 }]", ", floors, top 1: it is too steep"),
        ('floors.a = [{ width = 1, height = "1" }]', ", floors, a 1: height must be a number,"),
        ("floors.a = [{ width = 1, height = nan }]", ", floors, a 1: height must be a number "),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(read, text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith(f"house.toml{message}")


@pytest.mark.parametrize("text", ['roof = "X"', 'floors = "X"', "floors.X = 1", "X = 1"])
def test_a_long_text_gives_a_short_message(read, text):
    with pytest.raises(InputError) as error:
        read(text.replace("X", "x" * 10_000))
    assert len(str(error.value)) < 500


def test_reading_stops_at_the_first_bad_entry():
    seen = []

    def refuse(number):
        seen.append(number)
        raise ValueError("no")

    class Street(FileModel):
        rows: ByName[Many[Annotated[int, AfterValidator(refuse)]]]

    with pytest.raises(InputError, match="here, rows, a 1: no"):
        Street.from_table({"rows": {"a": [1, 2], "b": [3]}}, "here")
    assert seen == [1]
