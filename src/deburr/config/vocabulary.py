"""Vocabularies: the terms that sites write, each under the one value that it stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from deburr.config.yaml_file import YAML_SUFFIXES, KeyPath, YamlDocument, load_yaml
from deburr.errors import ConfigError, ParseError
from deburr.locales.resolve import resolve_locale
from deburr.values.phrases import atoms_of, phrases_in
from deburr.values.text import fold, letters_in, own_letters, repair_text

RESERVED_KEYS = ("extends", "ignore")  # they name no value
_FOLDER = Path(__file__).with_name("vocabularies")
_ANY = "any"  # in place of a language: the term holds in all
_LANGUAGE = re.compile("any|[a-z]{2}(?:[-_][A-Za-z]+)?")
_NUMBER = "{n}"
_LONGEST_TEXT = 200  # longer text is looked up whole, and gets no nearest term

Ref = str | Mapping[str, Any]
_bundled = cache(load_yaml)
_fold = lru_cache(1024)(fold)  # loading a term asks for its key several times


@dataclass
class Vocabulary:
    files: tuple[Path, ...] = ()  # the user's files that were read
    is_nested: bool = False
    _values: dict[str, str] = field(default_factory=dict)  # by folded value
    _terms: dict[str, dict[str, str]] = field(default_factory=dict)  # folded term, language: value
    _spellings: dict[str, str] = field(default_factory=dict)  # by folded term
    _ignored: dict[str, str] = field(default_factory=dict)  # by phrase, with 0 for any number
    _written: dict[str, set[str]] = field(default_factory=dict)  # all spellings, by folded term
    _apart: set[str] = field(default_factory=set)  # folded terms that only their accents tell apart
    _parts: dict[str, list[tuple["_Layer", str]]] = field(default_factory=dict)  # by folded owner

    def part(self, owner: str) -> "Vocabulary":
        """The values that belong to one value of another field, as models do to a make."""
        part = Vocabulary()
        for layer, name in self._parts.get(fold(owner), ()):
            layer.below(name).apply_to(part)
        return part

    def spellings(self, locale: str | None = None) -> Iterator[tuple[str, str]]:
        """Each term as it is written, with its value. Values come first, and terms with # last."""
        language = resolve_locale(locale).language if locale else _ANY
        yield from ((value, value) for value in self.values)
        for term in sorted(chain(*self._written.values()), key=lambda one: (one.count("#"), one)):
            if len(meanings := self._by_language(self._key(term), language)) == 1:
                yield term, meanings[0]

    def _key(self, text: str) -> str:
        key = _fold(text)
        return key + _accented(text) if key in self._apart else key

    def _is_other_word(self, text: str, locale: str | None) -> bool:
        """Whether the term that the text folds to has other letters of this language: Hår, Här."""
        letters = own_letters(locale)
        if not letters or not (own := letters_in(repair_text(text), letters)):
            return False
        known = {letters_in(term, letters) for term in self._written.get(fold(text), ())}
        return bool(known) and known.isdisjoint((own, ""))

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(self._values.values())

    def lookup(self, text: str, locale: str | None = None) -> str | None:
        """The value, or None for a term that is unknown or needs the locale."""
        meanings = self._meanings(text, locale)
        return meanings[0] if len(meanings) == 1 else None

    def read(self, text: str, locale: str | None = None) -> str:
        meanings = self._meanings(text, locale)
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            message = f"it may mean {' or '.join(meanings)}"
            hint = "set the locale, or add the term to the vocabulary"
            raise ParseError("ambiguous_term", text, message, hint, tuple(meanings))
        hint, values = "add it to the vocabulary", tuple[str, ...]()
        if nearest := self.nearest(text):
            values = tuple(dict.fromkeys(self._terms.get(self._key(nearest), {}).values()))
            hint += f"; the nearest term is {nearest!r}, for {' or '.join(values)}"
        raise ParseError("unknown_term", text, "the vocabulary has no such term", hint, values)

    def nearest(self, text: str) -> str | None:
        """The most alike term, as a hint for a person."""
        from rapidfuzz import fuzz, process

        if len(text) > _LONGEST_TEXT:
            return None
        best = process.extractOne(fold(text), list(self._terms), scorer=fuzz.ratio, score_cutoff=60)
        return self._spellings[best[0]] if best else None

    def _meanings(self, text: str, locale: str | None) -> list[str]:
        language = resolve_locale(locale).language if locale else _ANY
        if self._is_other_word(text, locale):
            return []
        if meanings := self._by_language(self._key(text), language):
            return meanings
        if not self._ignored or len(text) > _LONGEST_TEXT:
            return []
        # Ignored phrases are tried last, so a term may contain one.
        words = self._without_ignored(atoms_of(repair_text(text)))
        return self._by_language("".join(words), language) or self._agreed(words, language)

    def _by_language(self, key: str, language: str) -> list[str]:
        meanings = self._terms.get(key, {})
        for tried in (language, _ANY, "en"):
            if tried in meanings:
                return [meanings[tried]]
        return sorted(set(meanings.values()))

    def _without_ignored(self, words: list[str]) -> list[str]:
        masked = ["0" if word.isdecimal() else word for word in words]
        kept, at = [], 0
        for phrase, role in phrases_in(masked, self._ignored):
            if not role:
                kept.append(words[at])
            at += phrase.count(" ") + 1
        return kept

    def _agreed(self, words: list[str], language: str) -> list[str]:
        """The value of several terms in a row that all mean it, as in `SUV / Crossover`."""
        phrases = [phrase.replace(" ", "") for phrase, _ in phrases_in(words, self._spellings)]
        meanings = {tuple(self._by_language(phrase, language)) for phrase in phrases}
        return list(meanings.pop()) if len(meanings) == 1 else []


def _accented(text: str) -> str:
    lower = repair_text(text).lower()
    return "" if lower.isascii() else "".join(c for c in lower if c.isalpha() and not c.isascii())


def bundled_vocabularies() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


def load_vocabulary(
    refs: Sequence[Ref], base: Path, origin: str = "", *, is_nested: bool = False
) -> Vocabulary:
    """Each ref is a bundled name, a path from `base`, or a mapping. Later ones override.

    With `is_nested`, a name that has values below it starts a `part`.
    """
    vocabulary = Vocabulary(is_nested=is_nested)
    for ref in refs:
        _add(vocabulary, ref, base, parents=(), origin=origin)
    return vocabulary


def _add(into: Vocabulary, ref: Ref, base: Path, parents: tuple[Path, ...], origin: str) -> None:
    if isinstance(ref, Mapping):
        layer = _Layer(YamlDocument("inline vocabulary", dict(ref), {}))
    else:
        path = _locate(ref, base, origin)
        if path.resolve() in parents:
            raise ConfigError(f"{origin}{ref} extends itself")
        layer = _Layer(_bundled(path) if path.parent == _FOLDER else load_yaml(path))
        base, parents = path.parent, (*parents, path.resolve())
        if path.parent != _FOLDER and path not in into.files:
            into.files += (path,)
    for place, parent in layer.texts(layer.data.get("extends"), ("extends",)):
        _add(into, parent, base, parents, layer.where(place))
    for name in layer.split_off_parts() if into.is_nested else ():
        into._parts.setdefault(fold(name), []).append((layer, name))
        if isinstance(ref, Mapping) or base != _FOLDER:
            into.part(name)  # so that a user's mistake shows now
    layer.apply_to(into)


def _locate(ref: str, base: Path, origin: str) -> Path:
    if ref in bundled_vocabularies():
        return _FOLDER / f"{ref}.yaml"
    path = base / Path(ref).expanduser()
    if path.suffix.lower() not in YAML_SUFFIXES:
        names = ", ".join(bundled_vocabularies())
        raise ConfigError(
            f"{origin}no vocabulary {ref!r}; name a YAML or JSON file, or one of {names}"
        )
    if not path.is_file():
        raise ConfigError(f"{origin}the vocabulary file {path} does not exist")
    return path


class _Layer:
    """One file or inline mapping. It may override earlier layers, but not contradict itself."""

    def __init__(self, document: YamlDocument, above: KeyPath = ()) -> None:
        self._document, self._above = document, above
        self.data = document.data[above[0]] if above else document.data
        if isinstance(self.data, list):  # values without other terms
            self.data = {text: None for _, text in self.texts(self.data, ())}
        if not isinstance(self.data, dict) or not self.data:
            raise self._error((), "write each value with its terms, like `Electric: [EV, BEV]`")

    def split_off_parts(self) -> list[str]:
        """Take out the names that have values below them, and not terms or languages."""
        names = [
            name
            for name, node in self.data.items()
            if isinstance(node, Mapping) and not all(_LANGUAGE.fullmatch(str(key)) for key in node)
        ]
        self.data = {name: node for name, node in self.data.items() if name not in names}
        return names

    def below(self, name: str) -> "_Layer":
        return _Layer(self._document, (name,))

    def where(self, place: KeyPath) -> str:
        place = (*self._above, *place)
        line = f", line {self._document.line_of(place)}" if self._document.lines else ""
        return f"{self._document.name}{line}: "

    def texts(self, node: Any, place: KeyPath) -> Iterator[tuple[KeyPath, str]]:
        if node is None:
            return
        for index, item in enumerate(node if isinstance(node, list | tuple) else [node]):
            if isinstance(item, bool) or not isinstance(item, str | int) or not str(item).strip():
                problem = "a term must be text; quote one that is null, ~ or holds a colon"
                raise self._error((*place, index), problem)
            yield (*place, index), str(item)

    def apply_to(self, vocabulary: Vocabulary) -> None:
        for _, _, phrase in self._by_language(self.data.get("ignore"), ("ignore",)):
            key = re.sub("[0-9]+", "0", "".join(atoms_of(phrase.replace(_NUMBER, "0"))))
            vocabulary._ignored[key] = phrase
        for key, meanings in self._terms(vocabulary).items():
            known = {} if _ANY in meanings else vocabulary._terms.get(key, {})
            vocabulary._terms[key] = known | meanings

    def _terms(self, vocabulary: Vocabulary) -> dict[str, dict[str, str]]:
        terms: dict[str, dict[str, str]] = {}
        written: dict[tuple[str, str], str] = {}
        accents: dict[str, set[str]] = {}
        for name in map(str, self.data):
            accents.setdefault(_fold(name), set()).add(_accented(name))
        vocabulary._apart |= {key for key, own in accents.items() if len(own) > 1}
        for name, node in self.data.items():
            if name in RESERVED_KEYS:
                continue
            value = repair_text(str(name))
            if not value:
                raise self._error((name,), "a value cannot be empty")
            _respell(vocabulary, value)
            for place, language, term in [
                ((name,), _ANY, value),
                *self._by_language(node, (name,)),
            ]:
                key = vocabulary._key(term)
                vocabulary._written.setdefault(_fold(term), set()).add(repair_text(term))
                earlier = terms.setdefault(key, {}).setdefault(language, value)
                if earlier != value:
                    problem = (
                        f"{term!r} under {value} is the same term as {written[key, language]!r} "
                        f"under {earlier}; remove one, or give each its language"
                    )
                    raise self._error(place, problem)
                written.setdefault((key, language), term)
                vocabulary._spellings.setdefault(key, term)
        return terms

    def _by_language(self, node: Any, place: KeyPath) -> Iterator[tuple[KeyPath, str, str]]:
        for name, terms in node.items() if isinstance(node, Mapping) else [(_ANY, node)]:
            own = (*place, name) if isinstance(node, Mapping) else place
            language = name if name == _ANY else self._language(name, own)
            for term_place, term in self.texts(terms, own):
                yield term_place, language, term

    def _language(self, name: str, place: KeyPath) -> str:
        try:
            return resolve_locale(str(name)).language
        except ValueError:
            problem = f"{name!r} is no language; write a code such as nl, or {_ANY}, or a list"
            raise self._error(place, problem) from None

    def _error(self, place: KeyPath, problem: str) -> ConfigError:
        return ConfigError(f"{self.where(place)}{problem}")


def _respell(vocabulary: Vocabulary, value: str) -> None:
    """A later layer's spelling of a value replaces the earlier one, for all its terms."""
    earlier = vocabulary._values.get(vocabulary._key(value), value)
    vocabulary._values[vocabulary._key(value)] = value
    if earlier != value:
        for meanings in vocabulary._terms.values():
            meanings |= {language: value for language, old in meanings.items() if old == earlier}
