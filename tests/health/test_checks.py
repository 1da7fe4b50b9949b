from random import Random

import pytest


def some(records, key, change, every=3):
    return [r if n % every else r | {key: change(r[key])} for n, r in enumerate(records)]


BROKEN = {
    "a third gone": (lambda r: r[:80], "missing", "33% of the items are missing"),
    "one page repeated": (lambda r: r[:80] + r[:40], "missing", "33% of the items are missing"),
    "all renamed": (lambda r: some(r, "sku", "See {}".format, 1), "missing", "ids changed?"),
    "a make gone": (
        lambda r: [one for one in r if one["make"] != "make 3"],
        "group",
        "shop: make: every item with 'make 3' is missing",
    ),
    "a third in cents": (
        lambda r: some(r, "price", lambda price: price * 100),
        "scale",
        "shop: price: 33% of the same items rose by a factor of 100",
    ),
    "a tenth cut short": (
        lambda r: some(r, "price", lambda price: price // 10, 10),
        "scale",
        "10% of the same items fell by a factor of 10",
    ),
    "a fifth free": (lambda r: some(r, "price", lambda _: 0, 5), "scale", "fell to 0"),
    "one price": (lambda r: some(r, "price", lambda _: 399, 1), "constant", "every value is 399"),
    "half reworded and changed": (
        lambda r: some(r, "price", lambda price: f"vanaf € {price - 50}", 2),
        "shapes",
        "50% of the values look new",
    ),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_second_night_is_held_until_it_is_accepted(shop, fault):
    change, check, message = BROKEN[fault]
    for _ in range(2):
        assert check in shop.night(change(shop.offers()))
    assert message in "\n".join(map(str, shop.report.health))
    shop.accept()
    assert not shop.night(change(shop.offers()))


def test_sales_and_a_new_wording_pass(shop):
    for factor in (0.7, 1, 0.9, 0.8, 1):
        assert not shop.night(shop.offers(factor=factor))
    assert not shop.night(some(shop.offers(), "price", "€ {},-".format, 1))


@pytest.mark.parametrize(("size", "turnover"), [(8, 0.2), (20, 0.9), (200, 0.4), (3000, 0.3)])
def test_natural_turnover_passes(new_shop, size, turnover):
    chance, numbers = Random(1), list(range(size))
    for _ in range(8):
        assert not new_shop.night(new_shop.offers(numbers))
        numbers = [chance.randrange(10**9) if chance.random() < turnover else n for n in numbers]


def test_a_loss_shows_through_high_turnover(shop):
    for start in (30, 60, 90):
        assert not shop.night(shop.offers(range(start, start + 120)))
    assert shop.night(shop.offers(n for n in range(120, 240) if n % 5 > 1)) >= {"missing"}


def test_an_accepted_loss_is_not_the_usual_turnover(shop):
    assert not shop.night(shop.offers())
    assert shop.night(shop.offers(range(84)))
    shop.accept()
    assert not shop.night(shop.offers(range(78)))
    assert shop.night(shop.offers(range(54))) == {"missing"}


def test_repeats_may_pile_up_and_be_cleared(shop):
    for times in (2, 3, 12, 40, 1):
        assert not shop.night(shop.offers() * times)


def test_twins_may_change_places(new_shop):
    cheap, dear = new_shop.offers(), new_shop.offers(factor=10)
    assert not new_shop.night(cheap + dear)
    assert not new_shop.night(dear + cheap)


def test_a_small_group_of_a_large_source(new_shop):
    offers = [r | {"make": f"make {n % 90}"} for n, r in enumerate(new_shop.offers(range(5000)))]
    others = [one for one in offers if one["make"] != "make 7"]
    assert not new_shop.night(offers)
    assert new_shop.night(others) == {"group"}
    assert not new_shop.night(others + offers[7:8])


@pytest.mark.parametrize("sliding", ["count", "prices"])
def test_a_slow_slide_is_held(shop, sliding):
    def night(share):
        numbers = range(round(120 * share)) if sliding == "count" else range(120)
        return shop.night(shop.offers(numbers, share if sliding == "prices" else 1))

    for number in range(1, 8):
        assert not night(0.95**number)
    shop.edit("price", description="An edit forgets nothing")
    assert not shop.again()
    assert night(0.95**10) == {"drift"}


def test_a_first_night_with_nothing_to_show(new_shop):
    new_shop.config["sources"]["other"] = str(new_shop.write("other.jsonl", new_shop.offers()))
    unreadable = some(new_shop.offers(), "price", lambda _: "1 or 2 or 3", 1)
    assert new_shop.night(unreadable) == {"reject_rate"}
    assert str(new_shop.report.health[0]) == "shop: every record is rejected"
    new_shop.accept()
    for _ in range(2):
        assert not new_shop.night(unreadable)
