"""The settings that make prices comparable."""

from pydantic import field_validator

from deburr.config.base import Lower, Section
from deburr.config.parsing import Currency
from deburr.values.periods import is_convertible
from deburr.values.settings import Tax


class Convert(Section):
    """The terms to which a field's prices are brought."""

    currency: Currency | None = None
    per: Lower[str] | None = None
    tax: Lower[Tax] | None = None

    @field_validator("per")
    @classmethod
    def _is_period(cls, per: str | None) -> str | None:
        if not is_convertible(per):
            raise ValueError("choose hour, day, week, month, quarter or year")
        return per


class UnitPrice(Section):
    """The field `price` divided by the field `size`, for one of the unit `per`."""

    price: str
    size: str
    per: str
    optional: bool = False  # it is null, and no mistake, where the config lacks such fields
