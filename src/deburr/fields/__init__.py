"""The field types, one module each. A type owns all that is true of it; the engine names none.

To add one, subclass `FieldType` and `Parser`, in a module here that has the type's name, or in a
package with an entry point of the group `deburr.types`.
"""

from deburr.fields.base import FieldType, Fix, ParseContext, Parsed, Parser

__all__ = ["FieldType", "Fix", "ParseContext", "Parsed", "Parser"]
