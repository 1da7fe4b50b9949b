import random

import pytest

from deburr import Pipeline
from deburr.errors import ConfigError

MAKES = {"BMW": [], "Peugeot": [], "SEAT": [], "Volkswagen": ["VW"], "Citroën": []}
MODELS = {
    "BMW": {"3 Series": ["3##", "3##d", "Serie 3"], "X5": [], "M3": []},
    "Peugeot": {"208": ["e-208"], "2008": [], "308": []},
    "SEAT": {"Leon": []},
    "Volkswagen": {"Golf": [], "Golf Plus": [], "Polo": [], "ID.3": []},
    "Citroën": {"C3": [], "C3 Aircross": []},
}
FIELDS = {
    "rest": {"without": ["make", "family"], "find_in": "title"},
    "family": {"type": "category", "vocabulary": MODELS, "within": "make", "find_in": "title"},
    "make": {"type": "category", "vocabulary": MAKES, "find_in": "title"},
}


def cleaned(records, **config):
    result = Pipeline({"dedup": False, **(config or {"fields": FIELDS})}).clean(records)
    return result.to_dicts(), result.rejected.to_dicts()


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("BMW 320 d Touring", ("BMW", "3 Series", "Touring")),
        ("bmw serie-3, M3 look", ("BMW", "3 Series", "M3 look")),
        ("VW Golf Plus 1.6", ("Volkswagen", "Golf Plus", "1.6")),
        ("<b>VW</b> ID3", ("Volkswagen", "ID.3", None)),
        ("2008 Peugeot 308 SW", ("Peugeot", "308", "2008 SW")),
        ("Peugeot 9009 2008", ("Peugeot", None, "9009 2008")),
        ("CITROEN C3 Aircross", ("Citroën", "C3 Aircross", None)),
        ("BMW X5 heated seat", ("BMW", "X5", "heated seat")),
        ("BMW X55", ("BMW", None, "X55")),
        ("Golf with heated seat", (None, None, None)),
    ],
)
def test_a_title_is_split(title, expected):
    (row,), _ = cleaned([{"title": title}])
    assert (row["make"], row["family"], row["rest"]) == expected


@pytest.mark.parametrize("title", ["BMW X5 or VW Golf", "VW new Golf or Polo", "BMW, Peugeot"])
def test_two_different_terms_are_refused(title):
    rows, rejected = cleaned([{"title": title}])
    assert not rows
    assert "it names" in str(rejected)


def test_a_column_reads_as_its_single_values():
    chance = random.Random(1)
    words = [
        *MAKES,
        "vw",
        "320d",
        "X5",
        "golf",
        "plus",
        "2008",
        "e-208",
        "1.6",
        "C3",
        "é",
        "+",
        "🚗",
    ]
    titles = [
        chance.choice([" ", "-", ", ", "."]).join(chance.choices(words, k=chance.randint(1, 5)))
        for _ in range(3000)
    ]
    pipeline = Pipeline({"fields": FIELDS, "dedup": False})

    def read(part):
        rows = pipeline.clean([{"title": title, "n": 1} for title in part]).to_dicts()
        return [(row["make"], row["family"], row["rest"]) for row in rows]

    assert read(titles) == [row for at in range(0, 3000, 30) for row in read(titles[at : at + 30])]


def test_equal_texts_are_read_within_their_own_make():
    rows, _ = cleaned([{"make": make, "title": "308"} for make in ("BMW", "Peugeot", "SEAT")] * 200)
    assert [row["family"] for row in rows] == ["3 Series", "308", None] * 200


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"a": {"find": True}}, "needs a vocabulary"),
        ({"a": {"vocabulary": MODELS, "within": "b"}}, "no other text"),
        ({"a": {"type": "url", "find_in": "title"}}, "takes no find_in"),
        ({"a": {"find": True, "without": "b"}, "b": {"find": True, "without": "a"}}, "circle"),
    ],
)
def test_mistakes_are_named(fields, message):
    with pytest.raises(ConfigError, match=message):
        Pipeline({"fields": fields})
