import pytest

from deburr import Pipeline

NIRO = {"make": "Kia", "model": "Niro", "price": "300"}


def row(record, preset="car-lease", **config):
    pipeline = Pipeline({"preset": preset, "locale": "nl_NL", **config})
    return next(iter(pipeline.clean([record]).to_dicts()), None)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"titel": "BMW 320d Touring", "price": "300"},
            {"make": "BMW", "model": "320d", "model_family": "3 Series", "variant": "Touring"},
        ),
        (NIRO | {"title": "Kia Niro deal"}, {"variant": None, "_warnings": []}),
        (NIRO | {"model": "Nonesuch"}, {"model": "Nonesuch", "model_family": None}),
        (NIRO | {"make": "<b>Lexus</b>", "model": "is"}, {"make": "Lexus", "model": "IS"}),
        (NIRO | {"mileage": "30.000 km", "bouwjaar": 2019}, {"mileage_per_year": None}),
        (NIRO | {"mileage": "173 000 km"}, {"mileage_per_year": None}),
        (NIRO | {"km": 43217}, {"mileage_per_year": None}),
        (NIRO | {"mileage": "15.000 km"}, {"mileage_per_year": 15000}),
        (NIRO | {"mileage": "60.000 km/jaar"}, {"mileage_per_year": 60000}),
        (NIRO | {"jaarkilometrage": "60.000"}, {"mileage_per_year": 60000}),
        (NIRO | {"km": "max. 10.000 km/jaar"}, {"mileage_per_year": 10000}),
        (NIRO | {"looptijd": "3 kg"}, {"lease_duration": None}),
    ],
)
def test_a_lease_offer(record, expected):
    assert row(record).items() >= expected.items()


def test_true_is_no_model():
    assert row(NIRO | {"model": True}) is None


def test_an_implausible_term_warns():
    offer = row(NIRO | {"looptijd": "480"})
    assert (offer["lease_duration"], len(offer["_warnings"])) == (480, 1)


def test_a_vocabulary_adds_no_third_transmission():
    fields = {"transmission": {"vocabulary": {"Semi": []}}}
    assert row(NIRO | {"gearbox": "Semi"}, fields=fields)["transmission"] is None


def test_a_car_on_sale():
    record = {"title": "VW Golf 1.4", "prijs": "€ 9.950", "km": "88.000", "ez": "03/2019"}
    car = row(record, "car-listing")
    assert (car["model_family"], car["price"], car["odometer_km"]) == ("Golf", 9950, 88000)
    assert str(car["first_registration"]) == "2019-03-01"


@pytest.mark.parametrize("count", [1, 200])  # a long column is searched in bulk
@pytest.mark.parametrize(
    ("title", "model", "family"),
    [
        ("Kia Zorbo 1.6 GDi", "Zorbo", None),
        ("Kia 2024 Zorbo-X 5 door", "Zorbo-X", None),
        ("Kia Zorbo 7 Plus", "Zorbo 7", None),
        ("BMW 120 000 km X1", "X1", "X1"),
        ("Mazda 5 door CX-3", "CX-3", "CX-3"),
        ("Mazda 3 5 door", "Mazda3", "3"),
        ("Peugeot 208 100 pk", "208", "208"),
        ("Peugeot 206 CC", "206CC", "206"),
        ("Fiat 500 km 0", "500", "500"),
    ],
)
def test_the_model_in_a_title(title, model, family, count):
    records = [{"title": f"{title} no{n}", "price": "300"} for n in range(count)]
    clean = Pipeline({"preset": "car-lease", "locale": "nl_NL"}).clean(records).clean
    assert clean.select("model", "model_family").rows() == [(model, family)] * count


@pytest.mark.parametrize(
    "title", ["Kia", "Kia 1.6 GDi", "Kia € 299", "Mazda 5 door", "Audi Private Lease", "Seat cover"]
)
def test_a_title_without_a_model(title):
    assert row({"title": title, "price": "300"}) is None


def test_a_make_that_runs_into_its_model():
    assert row({"title": "Mazda3 Skyactiv", "price": "300"})["make"] == "Mazda"
    assert row({"title": "A fine car", "price": "300"}) is None


def test_a_bare_number_under_engine_is_no_power_or_battery():
    fields = {"power_kw": {"assume_unit": "kW"}}
    car = row(NIRO | {"engine": "1.2"}, fields=fields)
    assert (car["power_kw"], car["battery_kwh"], car["_warnings"]) == (None, None, [])
    assert row(NIRO | {"engine": "150 kW, 64 kWh"})["battery_kwh"] == 64
    assert row(NIRO | {"Motor (kW)": "150"})["power_kw"] == 150


@pytest.mark.parametrize("preset", ["car-lease", "car-listing"])
def test_any_field_can_be_removed(preset):
    for name in Pipeline.from_preset(preset).config.fields:
        assert name not in row(NIRO, preset, fields={name: False})
    assert row(NIRO, preset, fields={"make": False, "model": False})["model_family"] is None


def test_an_own_vocabulary_outlives_a_removed_field():
    fields = {"make": False, "model": {"vocabulary": {"e-Niro": ["Niro"]}}}
    assert row(NIRO, fields=fields)["model"] == "e-Niro"
