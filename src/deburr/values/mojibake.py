"""Text that was decoded with the wrong encoding.

ftfy repairs it. It is slow to import and to run, so it sees only text that holds the trace of a
UTF-8 sequence: a character that was a lead byte, then one that was a continuation byte.
"""

import re
from contextlib import suppress

# What a continuation byte looks like in the Windows code pages: a symbol, or one of a few letters.
_SYMBOLS = "\x80-\xbfƒˆˇ˘˛˜˝΄΅–—―‘’‚“”„†‡•…‰‹›€№™\ufffd"
_LATIN_TAIL = f"[{_SYMBOLS}ŒœŠšŽžŸĄąĽľŁłŚśŞşŤťŹźŻż]"
_OTHER_TAIL = f"[{_SYMBOLS}Ђ-Џђ-џҐґΆ]"

# These patterns are also run by Polars, so they use no lookaround.
TRACE = "|".join(
    [
        "[\x80-\x9f]",
        f"[Â-ÑĂĀĆČĎĐĖĘĚĒĢĪĶĹĻŃĞ]{_LATIN_TAIL}",
        # Alone, these leads are ordinary text: Ø½", 2×£5, Fuß². Arabic and Hebrew come in runs.
        f"[Ò-ßŐŘŮŰ]{_LATIN_TAIL}[Ò-ßŐŘŮŰ]{_LATIN_TAIL}",
        f"[à-ðăąāćčďđėęěēģīķĺļŕźğ]{_LATIN_TAIL}[{_SYMBOLS}ŒœŠšŽžŸ]",
        "[ÂÃ] |[àâ][€¸¹¤¥] |â€",
        f"[В-ЕОПР-СЧ-ЩΒ-ΕΞΟΠΡ][{_SYMBOLS}]|[а-рα-γ]{_OTHER_TAIL}{_OTHER_TAIL}|вЂ|β€",
        "[¬√ƒ≈◊][^\x00-\x7f]|‚[ÄÇÑâó]|[–—ÿŸŒœ][^\x00-\x7f][–—ÿŸŒœ]",  # Mac Roman
        "[├┬─┼╨╤╪┘╬╧╫][^\x00-\x7f]|Γ[Çéä]|ß[║╗]",  # code page 437
    ]
)
_TRACE = re.compile(TRACE)
# Certain mojibake, some of which ftfy's own detector lets pass: that of ™, of ₡, and of Škoda.
_SURE = re.compile(
    "[ÂÃ][\xa0-\xb3\xb5-\xbf€œŸ“”–‰‡„˜†]|â[€‚„].?|Å\xa0(?=[A-Za-z])|(?<![A-ZÇ])Ã…|Ã…(?=[A-Za-z])"
)
_UNDO_WINDOWS_1252 = [("encode", "sloppy-windows-1252"), ("decode", "utf-8")]
# Portuguese in capitals, such as IRMÃ®, would gain a small letter.
_CAPITALS = re.compile("(?<=[A-ZÇ]{2})Ã(?=[\xa0®»](?![a-z]))")


def fix_mojibake(text: str) -> str:
    """Undo one or more wrong decodings. Other text comes back as it is."""
    if not _TRACE.search(text) or not _TRACE.search(_CAPITALS.sub("A", text)):
        return text
    import ftfy

    if _SURE.search(text):
        with suppress(UnicodeError):  # only a part is mojibake, or it is another code page
            return fix_mojibake(ftfy.apply_plan(text, _UNDO_WINDOWS_1252))
    fixed = ftfy.fix_encoding(text)
    if fixed == text:  # ftfy lets a short piece pass where sound text stands beside it
        fixed = _SURE.sub(_undone, text)
    return fixed if fixed == text else fix_mojibake(fixed)


def _undone(piece: re.Match[str]) -> str:
    import ftfy

    with suppress(UnicodeError):
        return ftfy.apply_plan(piece[0], _UNDO_WINDOWS_1252)
    return piece[0]
