"""The word files against their legend, roles.toml."""

import pytest

from deburr.locales.site_words import bundled_languages, data_file, key_names, site_words

LEGEND = {
    (table, role): meaning
    for table, roles in data_file("roles").items()
    for role, meaning in roles.items()
}


def roles_of(language):
    tables = site_words(language).items()
    return {(table, role): words for table, roles in tables for role, words in roles.items()}


@pytest.mark.parametrize("language", bundled_languages())
def test_every_role_is_in_the_legend_and_has_its_form(language):
    for role, words in roles_of(language).items():
        assert role in LEGEND, f"{role} is not in roles.toml"
        assert isinstance(words, dict if LEGEND[role].startswith("By ") else list), role


def test_the_legend_has_no_unused_role():
    used = {role for language in bundled_languages() for role in roles_of(language)}
    assert used | {("amounts", role) for role in data_file("notation")["signs"]} == set(LEGEND)


def test_currency_keys_come_once_each_and_english_first():
    keys = key_names("currency")
    assert keys[:2] == ("currency", "currency code")
    assert keys.count("valuta") == keys.count("währung") == 1
