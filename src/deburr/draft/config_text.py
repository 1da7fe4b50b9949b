"""The draft as YAML, with a commented question for all that the files do not prove."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from glob import escape
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from deburr.config.paths import UP, fold_key
from deburr.config.presets import is_file_name
from deburr.draft.fields import DraftField, lined_up, members_of
from deburr.draft.locale import likely_locale
from deburr.draft.on_preset import added_parts, own_members, preset_entries, well_read
from deburr.draft.presets import by_alias, by_find_in, fitting_presets, preset_fields
from deburr.draft.sample import MIN_DISTINCT, Sample, samples_of
from deburr.fields.recognition import HALF, Member
from deburr.locales.resolve import resolve_locale
from deburr.pipeline import Pipeline
from deburr.report.questions.causes import problem_questions
from deburr.result import Result

_ASKED = {
    "ambiguous",
    "ambiguous_currency",
    "no_fetch_time",
    "no_timezone",
    "relative_url",
    "no_unit",
    "wrong_tense",
}
_TOLERATED, _FEW = 0.05, 2  # the share, and the number, of records that a draft may reject
_EXAMPLE_LOCALE = "en_GB"


def draft_config(
    patterns: Sequence[str], folder: Path, locale: str | None, chosen_preset: str | None = None
) -> str:
    """The text of a config in `folder` for these files, on the chosen preset or one that fits."""
    # Words a wrong locale or preset.
    Pipeline({"preset": chosen_preset, "locale": locale, "fields": {"any": "text"}})
    samples = samples_of(patterns, locale)
    members = {name: members_of(sample, locale) for name, sample in samples.items()}
    own = {name: own_members(members[name], sample) for name, sample in samples.items()}
    fitting = fitting_presets({name: found for name, found in own.items() if found})
    presets = [chosen_preset] if chosen_preset else [*fitting, None]
    # The strictest draft that still keeps nearly all records.
    for preset, is_strict in [*((one, True) for one in presets), (chosen_preset, False)]:
        attempt = partial(_attempt, samples, members, folder, locale, preset, is_strict)
        taken = {name: by_alias(own[name], preset) for name in samples} if preset else {}
        fields, config, pipeline, results = attempt(taken)
        if preset:
            read = {
                n: well_read(preset, taken[n], results[n], samples[n], _asked(pipeline, results[n]))
                for n in samples
            }
            if read != taken:
                fields, config, pipeline, results = attempt(read)
        if all(_keeps_enough(results[name], samples[name], preset) for name in samples):
            break
    questions = {
        name: chain(
            _locale_question(members[name], locale),
            _field_questions(fields, name, chosen_preset, own[name]),
            _questions(pipeline, results[name], name, sample, fields),
        )
        for name, sample in samples.items()
    }
    if chosen_preset and is_file_name(chosen_preset):
        config["preset"] = _path_from(folder, chosen_preset)
    return _as_yaml(config, samples, questions)


def _asked(pipeline: Pipeline, result: Result) -> set[str]:
    """The fields on which the draft has a question."""
    advice = problem_questions(result.stored, pipeline.config, set())
    return {one.field for one in advice if one.field and one.code in _ASKED}


def _keeps_enough(result: Result, sample: Sample, preset: str | None) -> bool:
    """Whether few records were rejected. An open question is not the preset's fault."""
    codes = ({one["code"] for one in problems} for problems in result.rejected["problems"])
    lost = sum(not (preset and own <= _ASKED) for own in codes)
    total = len(sample.records)
    return lost <= max(_FEW, _TOLERATED * total) and not (preset and lost > HALF * total)


def _attempt(
    samples: dict[str, Sample],
    members: dict[str, list[Member]],
    folder: Path,
    locale: str | None,
    preset: str | None,
    is_strict: bool,
    taken: dict[str, dict[str, Member]],
) -> tuple[list[DraftField], dict[str, Any], Pipeline, dict[str, Result]]:
    """A draft, and what it makes of each sample."""
    fields = lined_up(members, preset, taken)
    sources = {}
    for name, sample in samples.items():
        own = own_members(members[name], sample)
        entries = preset_entries(preset, own, taken[name]) if preset else {}
        sources[name] = _source(name, sample, fields, folder, entries)
    config: dict[str, Any] = {
        "preset": preset,
        "locale": locale,
        "sources": sources,
        "fields": _fields(fields, preset, is_strict),
        "id": None if preset else _likely_key(fields, samples),
    }
    pipeline = Pipeline(config)
    results = {name: pipeline.clean(sample.parents, name) for name, sample in samples.items()}
    return fields, config, pipeline, results


def _as_yaml(
    config: dict[str, Any], samples: dict[str, Sample], questions: Mapping[str, Iterator[str]]
) -> str:
    lines = [f"{key}: {_flow(config[key])}" for key in ("preset", "locale") if config[key]]
    lines.append("sources:")
    for name, source in config["sources"].items():
        lines += [
            f"  {_flow(name)}:",
            *(f"    {k}: {_flow(v)}" for k, v in source.items() if k != "map"),
        ]
        if samples[name].question:
            lines.append(f"    # Question: {samples[name].question}")
        lines += (f"    # {line}" for line in questions[name])
        if "map" in source:
            lines += [
                "    map:",
                *(f"      {_flow(k)}: {_flow(v)}" for k, v in source["map"].items()),
            ]
    if config["fields"]:
        lines += [
            "fields:",
            *(f"  {_flow(name)}: {_flow(spec)}" for name, spec in config["fields"].items()),
        ]
    if config["id"]:
        lines += [
            f"id: {_flow(config['id'])}",
            "# Question: are records with the same id one and the same? Then keep only the best:",
        ]
        lines.append(f"# dedup: {_flow({'key': config['id']})}")
    return "\n".join(lines) + "\n"


def _flow(value: Any) -> str:
    text = yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6
    )
    return re.sub(r"\n *", " ", text.strip()[1:-1])


def _path_from(folder: Path, file: str | Path) -> str:
    """The path of a file as a config in `folder` should give it."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return Path(file).absolute().as_posix()


def _source(
    name: str,
    sample: Sample,
    fields: list[DraftField],
    folder: Path,
    entries: dict[str, dict[str, Any]],
) -> dict[str, Any]:
    paths = [
        _path_from(folder, f.location) if f.is_local and not Path(f.name).is_absolute() else f.name
        for f in sample.files
    ]
    source: dict[str, Any] = {"path": paths[0] if len(paths) == 1 else paths}
    if len(paths) > 3:  # dated files, of which more will come
        start, suffix = Path(paths[0]).with_name(name), "".join(Path(paths[0]).suffixes)
        pattern = f"{escape(start.as_posix())}[-_. ][0-9]*{suffix}"
        source["path"] = pattern if all(Path(path).match(pattern) for path in paths) else paths
    options = sample.options
    shape = {"records": options.records, "columns": list(options.columns), "each": options.each}
    source |= {key: value for key, value in shape.items() if value}
    if sample.fetched_at:
        source["fetched_at"] = sample.fetched_at
    keys = {fold_key(key) for record in sample.records for key in record}
    entries = dict(entries)
    for field in (field for field in fields if not field.is_preset):
        member = field.members.get(name)
        if member is None:
            if fold_key(field.name) in keys:
                entries[field.name] = {"value": ""}  # the key of that name is another field here
            continue
        path = member.column.path
        is_found = fold_key(path) == fold_key(field.name) and "." not in path
        origin = {} if is_found or "join" in member.guess.entry else {"from": path}
        if entry := origin | member.guess.entry:
            entries[field.name] = entry
    short = {key: one["from"] if one.keys() == {"from"} else one for key, one in entries.items()}
    return source | ({"map": short} if short else {})


def _fields(fields: list[DraftField], preset: str | None, is_strict: bool) -> dict[str, Any]:
    specs: dict[str, Any] = {}
    prices = (field for field in fields if field.members and field.field_type.is_price)
    price = None if preset else next(prices, None)  # a preset says itself what a record needs
    for field in fields:
        if preset and field.is_preset and (parts := added_parts(preset, field)):
            specs[field.name] = parts
        if not field.is_preset:
            spec = field.spec
            spec |= (
                {"on_error": "blank"}
                if not (is_strict and field is price) and not field.field_type.reads_anything
                else {}
            )
            specs[field.name] = spec if len(spec) > 1 else spec["type"]
    return specs


def _likely_key(fields: list[DraftField], samples: dict[str, Sample]) -> list[str] | None:
    """The `id`: a field that every source has, and that differs in nearly every record."""
    candidates = [
        field
        for field in fields
        if field.members.keys() == samples.keys()
        and field.field_type.id_preference
        and not field.spec.get("list")
        and all(
            not member.column.is_named("shared")
            and not member.column.has_images
            and not member.column.path.startswith(UP)
            and len(member.column.values) >= MIN_DISTINCT * len(samples[name].records)
            for name, member in field.members.items()
        )
    ]
    best = max(candidates, key=lambda field: field.field_type.id_preference, default=None)
    return ["_source", best.name] if best else None


def _locale_question(members: list[Member], given: str | None) -> Iterator[str]:
    likely = likely_locale(members)
    if given is None:
        doubt = "" if likely else " The files do not show it, so this is only an example:"
        yield f"Question: which locale? It settles currency, zone and formats.{doubt}"
        yield f"locale: {likely or _EXAMPLE_LOCALE}"
    elif likely and not likely.startswith(("en_", resolve_locale(given).language + "_")):
        yield f"Question: is this source in another language than {given}?"
        yield f"locale: {likely}"


def _field_questions(
    fields: list[DraftField], source: str, preset: str | None, members: list[Member]
) -> Iterator[str]:
    """Questions on close calls, and on what the chosen preset needs and the source lacks."""
    for field in fields:
        member = field.members.get(source)
        if member and member.guess.doubt and not field.is_preset:
            yield f"Question: {field.name} {member.guess.doubt}. Is its type under fields right?"
        elif not member and preset and field.is_preset:
            spec = preset_fields(preset)[field.name]
            if spec.required and field.name not in by_find_in(members, preset):
                yield f"Question: which key holds {field.name}? The preset requires it."
                yield f"  Name it under map: {field.name}: KEY"


def _questions(
    pipeline: Pipeline, result: Result, source: str, sample: Sample, fields: list[DraftField]
) -> Iterator[str]:
    asked = set()
    # A field that only searches another's text has no column to ask about.
    absent = {field.name for field in fields if source not in field.members}
    for one in problem_questions(result.stored, pipeline.config, set()):
        is_answered = one.field in absent or (one.code == "no_fetch_time" and sample.fetched_at)
        if one.code not in _ASKED or (one.field, one.code) in asked or is_answered:
            continue
        asked.add((one.field, one.code))
        yield f"Question: {one.field} has {(one.examples[0].value or '')[:50]!r}; {one.message}."
        for fix in one.evidence:
            if fix.level != "field" and fix.keys:
                setting = f"{fix.keys[-1]}: {_flow(fix.value)}"
                where = f"under map, {one.field}: {{{setting}}}" if fix.level == "map" else setting
                yield f"  {fix.label}: {where}"
