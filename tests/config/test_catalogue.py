"""The bundled catalogue of car makes and model families."""

from importlib.resources import files

from deburr import Pipeline
from deburr.config.yaml_file import parse_yaml

FIND = {"find_in": "title", "on_error": "blank"}
FIELDS = {
    "number": "integer",
    "make": {"vocabulary": "make", **FIND},
    "model_family": {"type": "category", "vocabulary": "model_family", "within": "make", **FIND},
}
TITLES = {
    "Mercedes Clase A 250e": ("Mercedes-Benz", "A-Class"),
    "Mercedes-Benz A-Klasse": ("Mercedes-Benz", "A-Class"),
    "Mercedes-Benz Klasa A": ("Mercedes-Benz", "A-Class"),
    "Mercedes C220d Estate": ("Mercedes-Benz", "C-Class"),
    "Mercedes GLC 300 Coupé": ("Mercedes-Benz", "GLC"),
    "Mercedes-Benz Classe ML": ("Mercedes-Benz", "M-Class"),
    "Mercedes classe c220d": ("Mercedes-Benz", "C-Class"),
    "Mercedes Clase GLA": ("Mercedes-Benz", "GLA"),
    "Range Rover Sport HSE": ("Land Rover", "Range Rover Sport"),
    "MINI Cooper SE ALL4 Countryman": ("MINI", "Countryman"),
    "BMW 320d Touring": ("BMW", "3 Series"),
    "BMW Serie 3": ("BMW", "3 Series"),
    "BMW 3er": ("BMW", "3 Series"),
    "Peugeot e-208 GT": ("Peugeot", "208"),
    "Toyota Corolla Cross 2.0": ("Toyota", "Corolla Cross"),
    "Land Rover Range Rover Evoque": ("Land Rover", "Range Rover Evoque"),
    "Citroen C4 Picasso": ("Citroën", "C4 Picasso"),
    "Jeep Grand Cherokee": ("Jeep", "Grand Cherokee"),
    "Hyundai IONIQ 5": ("Hyundai", "Ioniq 5"),
    "Vauxhall Corsa 1.2": ("Vauxhall", "Corsa"),
    "Maruti Swift Dzire VXi": ("Maruti Suzuki", "Dzire"),
    "Тойота Камри 2.5": ("Toyota", "Camry"),
    "BMW E46 320d": ("BMW", "3 Series"),
    "2012 Dodge Ram 1500": ("Dodge", "Ram"),
    "Mazda3 2.0": ("Mazda", "3"),
    "MG4 EV": ("MG", "MG4"),
    "Citroen DS3": ("Citroën", "DS3"),
    "Ford Zephyr": ("Ford", None),
}


def bundled(name):
    path = files("deburr.config") / "vocabularies" / f"{name}.yaml"
    return parse_yaml(path.read_text("utf-8"), name).data


def find_cars(titles):
    records = [{"number": number, "title": title} for number, title in enumerate(titles)]
    clean = Pipeline({"fields": FIELDS}).clean(records).clean
    return dict(
        zip(titles, clean.sort("number").select("make", "model_family").rows(), strict=True)
    )


def test_titles_give_their_make_and_family():
    assert find_cars(TITLES) == TITLES


def test_every_make_has_families():
    assert bundled("model_family").keys() == bundled("make").keys()


def test_every_family_is_found_by_each_of_its_names():
    wanted = {
        f"{make} {name}": (make, family)
        for make, families in bundled("model_family").items()
        for family, terms in families.items()
        for name in [family, *(term.replace("#", "2") for term in terms or [])]
    }
    found = find_cars(wanted)
    assert {title: car for title, car in found.items() if car != wanted[title]} == {}
