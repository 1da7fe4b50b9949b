"""The field types, one module each. A type owns all that is true of it; the engine names none.

To add one, subclass `FieldType` and `Parser`, and name the type in `registry.py` or in an entry
point of the group `deburr.types`.
"""

from deburr.fields.base import FieldType, Fix, ParseContext, Parsed, Parser

__all__ = ["FieldType", "Fix", "ParseContext", "Parsed", "Parser"]
