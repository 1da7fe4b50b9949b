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
