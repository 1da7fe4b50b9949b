"""Text that was decoded with the wrong encoding.

ftfy takes a fifth of a second to import and tens of microseconds a string, so it sees only text
that holds the trace of a UTF-8 sequence, and not the commonest of those.
"""

import codecs
import re

_WINDOWS_1252 = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}
_BYTES = {byte: byte for byte in range(256)} | {ord(c): byte for byte, c in _WINDOWS_1252.items()}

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
_SURE = re.compile("[ÂÃ][\xa0-\xb3\xb5-\xbf€œŸ“”–‰‡„]|â[€‚„\x80\x82\x84]|Å\xa0[A-Za-z]")
# Portuguese in capitals, such as IRMÃ®, would gain a small letter.
_CAPITALS = re.compile("(?<=[A-ZÇ]{2})Ã(?=[\xa0®»](?![a-z]))")


def fix_mojibake(text: str) -> str:
    """Undo one or more wrong decodings. Other text comes back as it is."""
    if not _TRACE.search(text) or not _TRACE.search(_CAPITALS.sub("A", text)):
        return text
    if _SURE.search(text):
        try:
            return fix_mojibake(codecs.charmap_encode(text, "strict", _BYTES)[0].decode())
        except UnicodeError:
            pass  # only in part, or another code page
    import ftfy

    return ftfy.fix_encoding(text)
