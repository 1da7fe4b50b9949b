"""The words that bound a number, set it aside or rule it out."""

from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import Mention

NEAR = 6  # tokens, within which a word speaks of a number
_CLAUSE_MARKS = frozenset("()[],;|•·!。、")
_COMPARING = {"more_than", "less_than"}
_RULING_NEXT = {"rules_out_next", "old", *_COMPARING}
_RULING = {"rules_out_previous", "rule_out", "extra", *_RULING_NEXT}
# The roles that act on a quantity across unknown words. A shortened title keeps only these.
FAR_REACHING = {*_RULING, "now", "free", "zero", "total"}
_BOUNDS_BEFORE = {"up_to": "up_to", "from": "from", "about": "about"}
_BOUNDS_BEFORE |= {"more_than": "at_least", "less_than": "up_to"}


def rule_out(tokens: Tokens, mentions: list[Mention]) -> None:
    """Give each word such as `off`, `save` or `was` to the numbers that it speaks of."""
    upcoming = 0
    for at, token in enumerate(tokens):
        if _RULING.isdisjoint(token.meanings):
            continue
        while upcoming < len(mentions) and mentions[upcoming].last < at:
            upcoming += 1
        roles = token.meanings.keys() & _RULING
        if token.used_as or {"including", "excluding"} & {*tokens.at(at - 1).meanings}:
            continue
        if roles & _COMPARING and not upcoming and _opens_value(tokens, at):
            continue
        left = mentions[upcoming - 1] if upcoming else None
        right = mentions[upcoming] if upcoming < len(mentions) else None
        near_left = left if left and _is_near(tokens, left.last, at) else None
        near_right = right if right and _is_near(tokens, at, right.first) else None
        if near_left and any(map(starts_addition, tokens[near_left.last + 1 : at])):
            near_left = None  # $72,000 plus monthly bonus
        targets = [near_left, near_right]
        is_listed = "extra" in roles and _lists_side_costs(tokens, mentions[upcoming:])
        if roles & _RULING_NEXT or tokens.at(at + 1).key == ":" or is_listed:
            targets = [near_right or near_left or right]
        elif "rules_out_previous" in roles:
            is_base = near_left and near_left.is_money and near_right and near_right.is_money
            is_new = any("now" in one for one in tokens[at : at + NEAR])
            targets = [near_left, near_right if is_base and not is_new else None]  # $5 off $25
        for target in filter(None, targets):
            if roles <= {"old", "extra"}:
                target.is_aside = True
                token.use_as("aside", "marks another amount")
                target.is_extra |= "extra" in roles
            else:
                target.ruled_out = token
                token.use_as("rule_out", "rules a number out")


def _lists_side_costs(tokens: Tokens, rest: list[Mention]) -> bool:
    """Whether the next clause shows that labels come first: `$900 fee $5 | deposit $50`."""
    return any(
        "extra" in tokens.at(one.first - 1) and tokens.at(one.first - 2).key in _CLAUSE_MARKS
        for one in rest[1:2]
    )


def _is_near(tokens: Tokens, left: int, right: int) -> bool:
    between = tokens[left + 1 : min(right, left + NEAR)]
    return right - left < NEAR and not any(token.key in _CLAUSE_MARKS for token in between)


def _opens_value(tokens: Tokens, at: int) -> bool:
    """Whether a word such as `over` bounds the value, and is no condition for something free."""
    if any("free" in token or "zero" in token for token in tokens):
        return False
    words = [token for token in tokens[:at] if token.is_word]
    return tokens.at(at - 1).key == ":" or all("label" in one or "period" in one for one in words)


def starts_addition(token: Token) -> bool:
    """Whether what follows the token comes on top of the amount, as after `plus`."""
    return "besides" in token or token.key == "+"


def bound_of(tokens: Tokens, mention: Mention, reach: int = 4) -> str | None:
    """The mention's bound (`from`, `at_least`, `up_to` or `about`), from its own phrase."""
    if bound := _bound_after(tokens, mention):
        return bound
    for at in reversed(range(max(mention.first - reach, 0), mention.first)):
        token = tokens.at(at)
        if "number" in token or (token.is_unknown and tokens.at(at + 1).key != ":"):
            break  # Max Mara $500
        if {"of", "each_of"} & {*token.meanings} and tokens.at(at - 1).is_word:
            continue  # lot de 3
        for role, bound in _BOUNDS_BEFORE.items():
            if role in token.meanings and not token.used_as:
                token.use_as("bound")
                return None if mention.high and bound in ("from", "at_least") else bound
    return None


def _bound_after(tokens: Tokens, mention: Mention) -> str | None:
    """The bound in `75+`, `3000元/月以上` and `500 € aprox.`."""
    at = mention.last + 1
    while tokens.at(at).used_as == "per":
        at += 1
    if at >= len(tokens):
        return None
    token, after = tokens.at(at), tokens.at(at + 1)
    is_sum = {"number", "currency", "tax", "extra"} & {*after.meanings}
    is_joined = after.glued and after.is_unknown and mention.unit
    is_plus = token.key == "+" and ((token.glued and at == mention.last + 1) or not after.text)
    is_last_word = not after.text and token.is_word and not token.text.isupper()
    if (is_plus and not (is_sum or is_joined)) or "or_more" in token:
        bound = "from"
    elif "or_less" in token or (is_last_word and "up_to" in token):
        bound = "up_to"
    elif is_last_word and "about" in token:
        bound = "about"
    else:
        return None
    token.use_as("bound")
    return bound
