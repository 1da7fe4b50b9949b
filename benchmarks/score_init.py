"""Scores the types that `deburr init` gives against labelled files.

    python benchmarks/score_init.py FOLDER [--half 1|2] [--no-locale]

FOLDER has a sites.json: a list of entries with `file`, `locale` and `types` (a type by column).
A value column is one whose label is neither text nor category.
"""

import argparse
import json
from pathlib import Path

from deburr.config.paths import fold_key
from deburr.draft.fields import members_of
from deburr.draft.sample import samples_of
from deburr.errors import InputError

WORD_TYPES = ("text", "category")
EXAMPLES, EXAMPLE_LENGTH = 5, 40


def drafted(file: Path, locale: str | None) -> dict[str, tuple[str, list[str]]]:
    """Each column's drafted type and commonest values, by its folded path.

    The columns of a file without a header go by position: `column_1` is the first.
    """
    try:
        (sample,) = samples_of([str(file)], locale).values()
    except InputError as error:
        print(f"{file.name}: {error}")
        return {}
    positions = {name: f"column_{n}" for n, name in enumerate(sample.options.columns, 1)}
    return {
        fold_key(positions.get(member.column.path, member.column.path)): (
            member.guess.spec["type"],
            [str(one)[:EXAMPLE_LENGTH] for one, _ in member.column.values.most_common(EXAMPLES)],
        )
        for member in members_of(sample, locale)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the types that deburr init gives.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", type=int, choices=(1, 2), help="only every other file")
    parser.add_argument("--no-locale", action="store_true", help="do not pass the file's locale")
    options = parser.parse_args()
    sites = json.loads((options.folder / "sites.json").read_text(encoding="utf-8"))
    values, words = [], []
    for site in sites[options.half - 1 :: 2] if options.half else sites:
        locale = None if options.no_locale else site.get("locale")
        columns = drafted(options.folder / site["file"], locale)
        for path, label in site["types"].items():
            found, examples = columns.get(fold_key(path), ("no column", []))
            is_words = label in WORD_TYPES
            is_right = found in WORD_TYPES if is_words else found == label
            (words if is_words else values).append(is_right)
            if not is_right:
                print(f"{site['file']} {path!r}: {found}, not {label}: {examples}")
    for name, scores in (("value", values), ("text and category", words)):
        share = sum(scores) / max(len(scores), 1)
        print(f"{sum(scores)} of {len(scores)} {name} columns ({share:.1%})")


if __name__ == "__main__":
    main()
