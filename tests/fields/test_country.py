import polars as pl
import pytest
from babel import Locale

from deburr import ParseError, parse_column
from deburr.fields import country
from deburr.fields.single import ValueReader

READ = {
    "NL": [
        "nl",
        "NLD",
        "528",
        "Holland",
        "the netherlands",
        "Pays-Bas",
        "PAISES BAJOS",
        "オランダ",
    ],
    "US": ["USA", "U.S.", "u.s.a.", "Vereinigte Staaten", "США"],
    "GB": ["UK", "U.K.", "Great Britain"],
    "CZ": ["Czech Republic", "Česko"],
    "TR": ["Turkey", "TÜRKİYE", "turkiye"],
    "KN": ["St Kitts & Nevis", "Saint Kitts and Nevis"],
    "NA": ["NA", "na", "NAM"],
    None: ["n/a", "N/A", "N.A.", "-", "unknown"],
}
REFUSED = {
    "not_a_country": ["EU", "Europe", "ZZ", "Europa", "World"],
    "unknown_country": ["Atlantis", "150", "MI", "+31", "31", "S.A.", "N-A", "BUR", "SUN"],
    "ambiguous_country": ["Congo", "Korea", "Virgin Islands"],
}


@pytest.mark.parametrize("code", READ)
def test_names_and_codes(code):
    assert parse_column(pl.Series(READ[code]), "country").to_list() == [code] * len(READ[code])


@pytest.mark.parametrize(("code", "text"), [(c, t) for c in REFUSED for t in REFUSED[c]])
def test_refusals(code, text):
    with pytest.raises(ParseError) as error:
        ValueReader("country", {}).read(text)
    assert error.value.code == code


def test_the_sources_language_goes_first():
    assert ValueReader("country", {"locale": "es"}).read("Congo") == {"value": "CG"}
    with pytest.raises(ParseError) as error:
        ValueReader("country", {"locale": "en_GB"}).read("Congo")
    assert tuple(error.value.choices) == ("CD", "CG")


def test_a_json_number_needs_no_leading_zero():
    assert parse_column(pl.Series([36, 528]), "country").to_list() == ["AU", "NL"]


@pytest.mark.parametrize("locale", ["en", "nl", "de", "fr", "ru", "ja", "ar"])
def test_all_of_a_languages_names_read_back_without_loading_the_others(locale, monkeypatch):
    monkeypatch.delattr(country, "_names_in_any_language")
    reader, names = ValueReader("country", {"locale": locale}), Locale(locale).territories
    codes = sorted(country._countries())
    assert len(codes) == 250  # those of ISO 3166, and Kosovo
    assert [reader.read(names[code])["value"] for code in codes] == codes
