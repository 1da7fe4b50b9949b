"""Seeded, invented Dutch lease offers with twelve fields."""

import json
import random
from datetime import datetime, timedelta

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
FUELS = {
    "Benzine": "Gasoline",
    "Elektrisch": "Electric",
    "EV": "Electric",
    "Hybride": "Hybrid",
    "Diesel": "Diesel",
}
GEARS = {"Automaat": "Automatic", "Handgeschakeld": "Manual"}
MONTHS = [
    "januari",
    "februari",
    "maart",
    "april",
    "mei",
    "juni",
    "juli",
    "augustus",
    "september",
    "oktober",
    "november",
    "december",
]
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


def dutch(number):
    return f"{number:,}".replace(",", ".")


def moment(chance):
    """A third is relative. The rest is almost always distinct, and clear of daylight saving."""
    if chance.random() < 1 / 3:
        return chance.choice(
            [
                f"{chance.randint(2, 59)} minuten geleden",
                f"{chance.randint(2, 23)} uur geleden",
                f"{chance.randint(2, 90)} dagen geleden",
            ]
        )
    at = datetime(2022, 1, 1, 4) + timedelta(chance.randrange(1600), minutes=chance.randrange(1200))
    if chance.random() < 0.5:
        return f"{at.day} {MONTHS[at.month - 1]} {at.year} {at:%H:%M}"
    return f"{at:%d-%m-%Y %H:%M}"


def offers(count, *, seed=1, dates=True, bad=0.02, mojibake=0.01):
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
        price = f"€ {dutch(chance.randint(199, 2500))},{chance.randrange(100):02}"
        offer = {
            "id": f"L{number:09}",
            "title": title,
            "make": chance.choice([make, make, f" {make}\n"]),
            "model": model,
            "price": chance.choice([f"{price} p/m", f"{price} per maand", f"vanaf {price}"]),
            "duration": chance.choice(
                ["24 maanden", "36 maanden", "48 mnd", "60 maanden", "5 jaar"]
            ),
            "mileage": f"{dutch(chance.randrange(5000, 40001, 2500))} km/jr",
            "fuel": chance.choice(list(FUELS)),
            "transmission": chance.choice(list(GEARS)),
            "url": f"https://lease.example/aanbod/{number}-{chance.randrange(10**8)}",
            "in_stock": chance.choice(["Op voorraad", "Niet op voorraad"]),
        }
        if dates:
            offer |= {name: moment(chance) for name in DATE_FIELDS}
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
