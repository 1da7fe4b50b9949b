"""Problems grouped by shape, each with the config lines that would fix it."""

import json
import re
from typing import Any

import polars as pl

from deburr.clean.cleaner import Cleaner
from deburr.report.model import Model, ProblemGroup
from deburr.report.problems import grouped
from deburr.store.stored import Stored
from deburr.values.text import fold, repair_text

_ALIKE = 85  # of 100: unknown terms so alike are one cluster
_MAX_CLUSTERED = 500


class Fix(Model):
    """One setting. `path` leads to it in the config."""

    label: str
    path: list[str]
    value: Any
    is_example: bool = False  # the user has to put in their own value

    @property
    def lines(self) -> list[str]:
        keys = [
            key if re.fullmatch(r"[\w -]+", key) else json.dumps(key, ensure_ascii=False)
            for key in self.path
        ]
        lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
        value = json.dumps(self.value, ensure_ascii=False)
        return [
            *lines[:-1],
            f"{lines[-1]} {re.sub(r'^.([A-Za-z][A-Za-z/_]*).$', lambda m: m[1], value)}",
        ]


class Advice(ProblemGroup):
    shape: str = ""
    terms: dict[str, int] = {}  # for unknown terms: each spelling of the cluster
    proposal: str | None = None  # the value of the nearest known term
    choices: list[str] = []  # the values that the vocabulary has
    fixes: list[Fix] = []


def _shape(frame: pl.DataFrame) -> pl.Expr:
    value = pl.col("value").str.slice(0, 200).str.replace_all(r"\s+", " ").str.strip_chars()
    shape = value.str.slice(0, 60).str.replace_all(r"\d", "9")
    shape = pl.when(value.str.len_chars() > 30).then(pl.lit("…")).otherwise(shape)
    is_term = pl.col("code").is_in(["unknown_term", "ambiguous_term"])
    is_read = pl.col("code").is_in(
        ["gt", "ge", "lt", "le", "check", "outlier", "one_of", "pattern", "compute"]
    )
    has_no_value = value.is_null() | (pl.col("code") == "required")
    return (
        pl.when(is_term).then(value).when(is_read | has_no_value).then("message").otherwise(shape)
    )


def advise(stored: Stored, cleaner: Cleaner | None) -> list[Advice]:
    """The largest first. Without the cleaner there are no fixes."""
    advice: list[Advice] = []
    clusters: dict[tuple[str, str | None], dict[str, Advice]] = {}
    for group in grouped(stored, _shape):
        one = Advice(**dict(group))
        text = repair_text(group.examples[0].value or "")
        if group.code not in ("unknown_term", "ambiguous_term"):
            one.shape = (
                re.sub(r"\d", "9", text) if len(text) <= 30 and group.code != "required" else ""
            )
            advice.append(one)
            continue
        known = clusters.setdefault((group.source, group.field), {})
        if cluster := _cluster_of(fold(text), known):
            cluster.count += one.count
            cluster.examples = (cluster.examples + one.examples)[:3]
        else:
            advice.append(cluster := known.setdefault(fold(text), one))
        cluster.terms[text] = cluster.terms.get(text, 0) + group.count
    for one in advice:
        if cleaner and one.field in cleaner.fields:
            _add_fixes(one, cleaner)
    return sorted(advice, key=lambda one: -one.count)


def _cluster_of(key: str, known: dict[str, Advice]) -> Advice | None:
    from rapidfuzz import fuzz, process

    if key in known or len(known) > _MAX_CLUSTERED:
        return known.get(key)
    best = process.extractOne(key, list(known), scorer=fuzz.ratio, score_cutoff=_ALIKE)
    is_same_number = best and re.findall(r"\d+", best[0]) == re.findall(r"\d+", key)
    return known[best[0]] if best and is_same_number else None


def _add_fixes(advice: Advice, cleaner: Cleaner) -> None:
    name = str(advice.field)
    field, is_listed = cleaner.fields[name], advice.source in cleaner.config.sources
    own = ["fields", name]
    local = ["sources", advice.source, "map", name] if is_listed else own
    source = local[:2] if is_listed else []
    text = repair_text(advice.examples[0].value or "")

    def offer(label: str, path: list[str], value: Any, *, is_example: bool = False) -> None:
        advice.fixes.append(Fix(label=label, path=path, value=value, is_example=is_example))

    if advice.terms and field.vocabulary:
        nearest = field.vocabulary.nearest(text)
        advice.choices = list(field.vocabulary.values)
        advice.proposal = field.vocabulary.lookup(nearest) if nearest else None
        label = f"If it means {advice.proposal}" if advice.proposal else "As a new value"
        offer(label, [*own, "vocabulary", advice.proposal or text], list(advice.terms))
    elif advice.code == "ambiguous" and field.type.convention == "decimal":
        offer("1,234 has decimals, and 1.234 is a thousand", [*local, "decimal"], ",")
        offer("1.234 has decimals, and 1,234 is a thousand", [*local, "decimal"], ".")
    elif advice.code == "ambiguous":
        offer("The day comes first", [*local, "date_order"], "DMY")
        offer("The month comes first", [*local, "date_order"], "MDY")
    elif advice.code == "ambiguous_currency":
        for code in re.findall("[A-Z]{3}", advice.message):
            offer(f"It is {code}", [*local, "currency"], code)
    elif advice.code == "no_unit" and field.spec.unit:
        miles = ["mile/year"] * (field.spec.unit == "km/year")
        for unit in (field.spec.unit, *miles):
            offer(f"A bare number is in {unit}", [*local, "assume_unit"], unit)
    elif part := {
        "range": "max",
        "bound": "bound",
        "multi_buy": "count",
        "unexpected_period": "per",
    }.get(advice.code):
        offer(f"Keep it in {name}_{part}", [*own, "parts"], [*field.spec.parts, part])
    elif advice.code == "no_day":
        offer("Take the first day", [*own, "precision"], (advice.hint or "").rpartition(" ")[2])
    elif advice.code == "wrong_tense":
        offer("Such dates lie ahead", [*local, "tense"], "future")
    elif advice.code == "no_fetch_time":
        offer("The file's time is the fetch time", [*source, "fetched_at"], "mtime")
    elif advice.code in _TO_FILL_IN:
        key, example = _TO_FILL_IN[advice.code]
        offer("With your own value", [*source, key], example, is_example=True)
    elif advice.code == "doubled_origin" and is_listed:
        offer(
            "Cut the first origin off", [*local, "replace"], {"^https?://[^/]+/?(https?://)": "\\1"}
        )
    elif advice.code == "required":
        if is_listed and not text:
            offer("With the site's key", local, "THE_KEY", is_example=True)
    elif text and not any(map(str.isdigit, text)) and len(text) <= 30 and advice.effect != "warn":
        offer("It stands for no value", [*own, "missing"], [*field.spec.missing, text])
    if advice.effect == "reject" and not field.spec.required and advice.code != "hook_failed":
        offer("Keep the record without this value", [*own, "on_error"], "blank")


_TO_FILL_IN = {
    "no_timezone": ("timezone", "Europe/Amsterdam"),
    "relative_url": ("base_url", "https://example.com"),
    "ambiguous_word": ("locale", "en_GB"),
    "ambiguous_zone": ("locale", "en_US"),
}
