"""Barcodes: GTIN-8, UPC-A, EAN-13 (so ISBN-13) and GTIN-14, proved by their check digit."""

import re
from typing import Any

from deburr.errors import ParseError
from deburr.values.shape import Explanation
from deburr.values.text import repair_text

LENGTHS = (8, 12, 13, 14)
_LABEL = r"(?:GTIN|EAN|UPC|JAN|ISBN|barcode)(?:[- ]?(?:8|12|13|14|A|code)(?=[: ]))?"
# A spreadsheet's leading quote and a float's ".0" are not part of the code.
_CODE = re.compile(rf"({_LABEL} ?[:#]? ?)?'?([0-9](?:[ -]?[0-9])*)(?:\.0)?", re.IGNORECASE)
_ROUNDED = re.compile(r"[0-9][.,][0-9]+[eE]\+?[0-9]+")


def is_checked(code: Any) -> Any:
    """Whether a code ends in its check digit. It takes an integer, or an array of them."""
    weighted = (code // 10**at % 10 * (3 if at % 2 else 1) for at in range(max(LENGTHS)))
    return sum(weighted) % 10 == 0


class GtinReader:
    """Reads a product's barcode number (GTIN, EAN, UPC or ISBN) and verifies its check digit."""

    def read(self, text: str) -> str:
        """The code's digits. Raises ParseError for a text that holds no valid one."""
        digits = self._match(text)[2].replace(" ", "").replace("-", "")
        if len(digits) not in LENGTHS:
            message = f"a GTIN has 8, 12, 13 or 14 digits, not {len(digits)}"
            hint = "use the type identifier for other codes"
            if len(digits) == 11 and is_checked(int(digits)):
                hint = "a leading zero may be lost: export the column as text"
            raise ParseError("invalid_gtin", text, message, hint)
        if not digits.strip("0"):
            hint = "list it under the field's `missing`"
            raise ParseError("invalid_gtin", text, "all zeros is a placeholder", hint)
        if not is_checked(int(digits)):
            hint = "a digit is wrong; use the type identifier to keep unchecked codes"
            raise ParseError("invalid_gtin", text, "the check digit does not match", hint)
        return digits

    def explain(self, text: str) -> list[Explanation]:
        """The label, the digits and the check digit of the text."""
        digits = self.read(text)
        label = self._match(text)[1]
        return [
            *([Explanation(label.strip(), "label", "label")] if label else []),
            Explanation(digits[:-1], "number", f"GTIN-{len(digits)}"),
            Explanation(digits[-1], "check_digit", "check digit, which matches"),
        ]

    def _match(self, text: str) -> re.Match[str]:
        if match := _CODE.fullmatch(repair_text(text)):
            return match
        if _ROUNDED.fullmatch(text):
            message = "a spreadsheet has rounded this code"
            raise ParseError("invalid_gtin", text, message, "export the column as text")
        hint = "use the type identifier for other codes, or list: true for several"
        raise ParseError("invalid_gtin", text, "not one code of digits", hint)
