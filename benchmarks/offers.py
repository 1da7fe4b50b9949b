"""Seeded, invented lease offers with twelve fields, by default as a Dutch site writes them."""

import json
import random
from datetime import datetime, timedelta
from typing import NamedTuple

NOW = "2026-08-01T12:00:00+00:00"
CARS = {
    "Volkswagen": ["Polo", "Golf", "Tiguan", "Passat"],
    "Škoda": ["Fabia", "Octavia", "Enyaq"],
    "Citroën": ["Berlingo", "Jumpy"],
    "Peugeot": ["208", "308", "2008"],
    "Toyota": ["Yaris", "Corolla", "Aygo"],
    "Renault": ["Clio", "Mégane", "Captur"],
    "Hyundai": ["Kona", "Tucson"],
}


class Style(NamedTuple):
    """How the sites of one locale write an offer. Lists are separated by |."""

    locale: str
    zone: str
    thousands: str
    prices: str  # with {} for the amount
    terms: str
    mileage: str
    fuels: str  # for FUEL_VALUES
    gears: str
    stock: str
    ago: str
    months: str
    numeric_date: str

    @property
    def decimal(self):
        return "." if self.thousands == "," else ","


FUEL_VALUES = ["Gasoline", "Electric", "Electric", "Hybrid", "Diesel"]
STYLES = [
    Style(
        "nl_NL", "Europe/Amsterdam", ".", "€ {} p/m|€ {} per maand|vanaf € {}",
        "24 maanden|36 maanden|48 mnd|60 maanden|5 jaar", "{} km/jr",
        "Benzine|Elektrisch|EV|Hybride|Diesel", "Automaat|Handgeschakeld",
        "Op voorraad|Niet op voorraad", "{} minuten geleden|{} uur geleden|{} dagen geleden",
        "januari februari maart april mei juni juli augustus september oktober november december",
        "%d-%m-%Y %H:%M",
    ),
    Style(
        "de_DE", "Europe/Berlin", ".", "{} € mtl.|{} € pro Monat|ab {} €",
        "24 Monate|36 Monate|48 Monate|60 Monate", "{} km/Jahr",
        "Benzin|Elektro|EV|Hybrid|Diesel", "Automatik|Schaltgetriebe",
        "Auf Lager|Nicht auf Lager", "vor {} Minuten|vor {} Stunden|vor {} Tagen",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "%d.%m.%Y %H:%M",
    ),
    Style(
        "en_GB", "Europe/London", ",", "£{} pcm|£{} per month|from £{}",
        "24 months|36 months|48 months|60 months", "{} km/year",
        "Petrol|Electric|EV|Hybrid|Diesel", "Automatic|Manual",
        "In stock|Out of stock", "{} minutes ago|{} hours ago|{} days ago",
        "January February March April May June July August September October November December",
        "%d/%m/%Y %H:%M",
    ),
    Style(
        "fr_FR", "Europe/Paris", " ", "{} €/mois|{} € par mois|dès {} €",
        "24 mois|36 mois|48 mois|60 mois", "{} km/an",
        "Essence|Électrique|EV|Hybride|Diesel", "Automatique|Manuelle",
        "En stock|Rupture de stock", "il y a {} minutes|il y a {} heures|il y a {} jours",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "%d/%m/%Y %H:%M",
    ),
    Style(
        "it_IT", "Europe/Rome", ".", "€ {}/mese|€ {} al mese|da € {}",
        "24 mesi|36 mesi|48 mesi|60 mesi", "{} km/anno",
        "Benzina|Elettrica|EV|Ibrida|Diesel", "Automatico|Manuale",
        "Disponibile|Non disponibile", "{} minuti fa|{} ore fa|{} giorni fa",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
        "dicembre",
        "%d/%m/%Y %H:%M",
    ),
]  # fmt: skip
FUELS = {
    term: value
    for style in STYLES
    for term, value in zip(style.fuels.split("|"), FUEL_VALUES, strict=True)
}
GEARS = {
    term: value
    for style in STYLES
    for term, value in zip(style.gears.split("|"), ("Automatic", "Manual"), strict=True)
}
IN_STOCK = {style.stock.partition("|")[0] for style in STYLES}
TRIMS = ["Business", "Style", "Comfort", "Edition", "Première", "Sport", "Active", "Tech"]
DATE_FIELDS = ("posted",)

CONFIG = {
    "locale": "nl_NL",
    "fetched_at": NOW,
    "fields": {
        "id": {"type": "identifier", "required": True},
        "title": {"type": "text", "required": True},
        "make": {"type": "text", "required": True},
        "model": {"type": "text", "required": True},
        "price": {"type": "money", "per": "month", "required": True, "gt": 0},
        "duration": {"type": "quantity", "unit": "month", "round": 0},
        "mileage": {"type": "quantity", "unit": "km/year", "round": 0},
        "fuel": {"type": "category", "vocabulary": "fuel"},
        "transmission": {"type": "category", "vocabulary": "transmission"},
        "url": {"type": "url"},
        "in_stock": {"type": "boolean"},
        "posted": {"type": "datetime"},
    },
}


def config(*, dates=True):
    fields = {k: v for k, v in CONFIG["fields"].items() if dates or k not in DATE_FIELDS}
    return CONFIG | {"fields": fields}


def grouped(number, style=STYLES[0]):
    return f"{number:,}".replace(",", style.thousands)


def moment(chance, style=STYLES[0]):
    """A third is relative. The rest is almost always distinct, and clear of daylight saving."""
    if chance.random() < 1 / 3:
        counts = chance.randint(2, 59), chance.randint(2, 23), chance.randint(2, 90)
        return chance.choice(list(map(str.format, style.ago.split("|"), counts)))
    at = datetime(2022, 1, 1, 4) + timedelta(chance.randrange(1600), minutes=chance.randrange(1200))
    if chance.random() < 0.5:
        return f"{at.day} {style.months.split()[at.month - 1]} {at.year} {at:%H:%M}"
    return at.strftime(style.numeric_date)


def offers(count, *, seed=1, dates=True, bad=0.02, mojibake=0.01, style=STYLES[0]):
    chance = random.Random(seed)
    makes = list(CARS)
    for number in range(count):
        model = chance.choice(CARS[make := chance.choice(makes)])
        title = (
            f"{make} {model} {chance.randint(10, 25) / 10} {chance.choice(TRIMS)} "
            f"{chance.randint(70, 300)} pk nr. {chance.randrange(10**6)}"
        )
        if chance.random() < mojibake:
            title = f"{title} coupé".encode().decode("cp1252")
        whole = grouped(chance.randint(199, 2500), style)
        price = f"{whole}{style.decimal}{chance.randrange(100):02}"
        offer = {
            "id": f"L{number:09}",
            "title": title,
            "make": chance.choice([make, make, f" {make}\n"]),
            "model": model,
            "price": chance.choice(style.prices.split("|")).format(price),
            "duration": chance.choice(style.terms.split("|")),
            "mileage": style.mileage.format(grouped(chance.randrange(5000, 40001, 2500), style)),
            "fuel": chance.choice(style.fuels.split("|")),
            "transmission": chance.choice(style.gears.split("|")),
            "url": f"https://lease.example/aanbod/{number}-{chance.randrange(10**8)}",
            "in_stock": chance.choice(style.stock.split("|")),
        }
        if dates:
            offer |= {name: moment(chance, style) for name in DATE_FIELDS}
        if chance.random() < bad:
            offer |= chance.choice(
                [
                    {"price": "Prijs op aanvraag"},
                    {"price": "€ 0,00"},
                    {"title": ""},
                    {"fuel": "Kolen"},
                ]
            )
        yield offer


def write_lines(path, records):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
