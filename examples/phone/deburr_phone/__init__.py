"""The type `phone`: a telephone number in E.164 form, such as +31201234567."""

from datetime import date
from pathlib import Path

import phonenumbers
from pydantic import field_validator

from deburr import ParseError
from deburr.fields import FieldType, ParseContext, Parsed, Parser
from deburr.locales.resolve import resolve_locale

CONTACTS = Path(__file__).with_name("contacts.yaml")


class Phone(FieldType):
    identifies = True  # part of the default _id
    map_options = ("region",)

    region: str | None = None  # of numbers without a country code; by default the locale's

    @field_validator("region")
    @classmethod
    def _is_known(cls, region: str | None) -> str | None:
        if region and region.upper() not in phonenumbers.SUPPORTED_REGIONS:
            raise ValueError(f"{region!r} is not a region such as NL or US")
        return region and region.upper()

    def parser(self, context: ParseContext) -> "PhoneParser":
        return PhoneParser(self, context)


class PhoneParser(Parser[Phone]):
    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        locale = self.settings.locale
        region = self.type.region or (resolve_locale(locale).region if locale else None)
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException as error:
            if error.error_type == error.INVALID_COUNTRY_CODE and not region:
                hint = "set region, or a locale with one"
                raise ParseError("no_region", text, "its country is not known", hint) from None
            raise ParseError("invalid_phone", text, "it is no phone number") from None
        if not phonenumbers.is_valid_number(number):
            raise ParseError("invalid_phone", text, "no such number can exist")
        if number.extension:
            raise ParseError("phone_extension", text, "E.164 cannot hold its extension")
        e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
        return Parsed({"value": e164})
