"""Looks a field's vocabulary up within its owner's value, and finds its terms in longer texts."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from string import digits

import polars as pl

from deburr.config.vocabulary import Vocabulary
from deburr.errors import ParseError
from deburr.fields.base import BESIDE
from deburr.fields.term_column import found_terms, keys_of, may_be_measure
from deburr.series.rows import FEW, nulls, repeated
from deburr.values.names import Spellings
from deburr.values.terms import Match, Term, TermFinder, Word, folded_words, words_of
from deburr.values.text import fold

_OWNERS = 1024  # for which the part and its finder are kept


class TermSearch:
    """A field's vocabulary. `owner` is always the record's value of the field in `within`."""

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self._vocabulary = vocabulary or Vocabulary()
        self.owner: TermSearch | None = None  # of the field which this one is within
        self.members: list[TermSearch] = []  # of the fields that are within this one
        self.part = lru_cache(_OWNERS)(self._vocabulary.part)
        self.finder = lru_cache(_OWNERS)(self._finder)
        self._shared_finder = lru_cache(_OWNERS)(TermFinder)  # most locales have the same terms
        self._terms_by_value = cache(self._grouped_terms)

    def _finder(self, owner: str, locale: str | None) -> TermFinder:
        if not self._vocabulary.is_nested:
            return self._shared_finder(tuple(self._vocabulary.spellings(locale)))
        names = self.owner._terms_by_value(locale).get(owner, ()) if self.owner else ()
        return self._shared_finder(tuple(self.part(owner).spellings(locale)), (owner, *names))

    def _grouped_terms(self, locale: str | None) -> dict[str, list[str]]:
        terms: dict[str, list[str]] = {}
        for term, value in self._vocabulary.spellings(locale):
            terms.setdefault(value, []).append(term)
        return terms

    def lookup(self, text: str, owner: str, locale: str | None) -> str | None:
        """The value of a text that is one term and no more."""
        if owner:
            if value := self.part(owner).lookup(text, locale):
                return value
            if term := self.finder(owner, locale).get(folded_words(text)):
                return term.value
        return self._vocabulary.lookup(text, locale)

    def spellings(self, owner: str) -> Spellings:
        """How names are spelled, the owner's own first."""
        return _Respelled(self._vocabulary, self.finder(owner, None)) if owner else self._vocabulary

    def find(self, text: str, owner: str, locale: str | None) -> Term | None:
        """The one term in a text, or None. Raises ParseError where different ones stand."""
        matches = self._matches(words_of(text), owner, locale)
        values = tuple(dict.fromkeys(str(match.term.value) for match in matches))
        if len(values) > 1:
            message, hint = f"it names {' and '.join(values)}", "take one with extract in map"
            raise ParseError("several_terms", text, message, hint, values)
        return matches[0].term if matches else None

    def _matches(self, words: Sequence[Word], owner: str, locale: str | None) -> list[Match]:
        matches, opens = self.finder(owner, locale).find(words)
        if not self.members or self._is_settled([match.term for match in matches], opens):
            return matches
        if not matches:
            return self._run_together(words, owner, locale)
        # In `Dodge Ram 1500`, the second make is the first one's model.
        end = max((m.words[-1].stop for m in self._members(matches[0], words, locale)), default=0)
        matches = [matches[0], *(match for match in matches[1:] if match.words[0].start >= end)]
        # `Seat` and `Smart` are words too: a make counts where one of its models bears it out.
        borne_out = [match for match in matches if self._members(match, words, locale)]
        if opens and borne_out[:1] != matches[:1]:
            return borne_out or matches
        return borne_out

    def _members(self, match: Match, words: Sequence[Word], locale: str | None) -> list[Match]:
        """The terms within a match's value that stand right after its name."""
        finders = (member.finder(match.term.value or "", locale) for member in self.members)
        return [one for finder in finders for one in finder.find(words)[0] if one.term.is_owned]

    def _run_together(self, words: Sequence[Word], owner: str, locale: str | None) -> list[Match]:
        """The terms that only start the name of one of their members, as in `Mazda3`."""
        terms = self.finder(owner, locale).forms
        stems = ((terms.get((word.folded.rstrip(digits),)), word) for word in words)
        matches = (Match(term, [word]) for term, word in stems if term)
        return [match for match in matches if self._members(match, match.words, locale)]

    def _is_settled(self, terms: Sequence[Term], opens: bool) -> bool:
        return len({term.value for term in terms}) == 1 and (opens or not self.members)

    def words_for(
        self, value: str, words: Sequence[Word], owner: str, locale: str | None
    ) -> Sequence[Word]:
        """The first words that stand for a value: a term of it, or else the value itself."""
        for term, matched in self.finder(owner, locale).find(words)[0]:
            if value == term.value or fold(value) == fold(term.written):
                return matched
        return next((match.words for match in TermFinder([(value, value)]).matches(words)), ())

    def find_all(
        self, texts: pl.Series, locale: str | None, value_of: Callable[[Term], str | None]
    ) -> pl.Series:
        """The values of the terms that `find` gives. What it may judge otherwise stays null."""
        owners = repeated("", pl.String, len(texts))
        if self._vocabulary.is_nested:
            owners, texts = texts.str.splitn(BESIDE, 2).struct.unnest()
        frame = pl.DataFrame({"owner": owners, "key": keys_of(texts)}).with_row_index().drop_nulls()
        values = nulls(pl.String, len(texts)).clone()
        for (owner,), group in frame.partition_by("owner", as_dict=True).items():
            if group.height > FEW and (finder := self.finder(owner, locale)).forms:
                plain = group.filter(~may_be_measure(finder, group["key"]))
                if plain.is_empty():
                    continue
                outcomes, positions = found_terms(finder, plain["key"])
                found = [
                    value_of(terms[0]) if self._is_settled(terms, opens) else None
                    for terms, opens in outcomes
                ]
                values.scatter(plain["index"], pl.Series(found, dtype=pl.String)[positions])
        return values


class _Respelled:
    """A vocabulary, and after it the terms of a part, which only ever lend their capitals."""

    def __init__(self, shared: Vocabulary, part: TermFinder) -> None:
        self._shared, self._part = shared, part

    def lookup(self, text: str, /) -> str | None:
        if known := self._shared.lookup(text):
            return known
        term = self._part.get(folded_words(text))
        letters = "".join(filter(str.isalpha, term.written)) if term else ""
        own = "".join(filter(str.isalpha, text))
        if not letters or len(letters) != len(own) or letters.lower() != own.lower():
            return None
        cased = iter(letters)
        return "".join(next(cased) if one.isalpha() else one for one in text)
