def in_cents(records):
    return [one | {"price": one["price"] * 100} for one in records]


def renamed(records, old, new):
    return [{new if key == old else key: value for key, value in one.items()} for one in records]


def test_only_a_right_fix_passes(shop):
    def fix(replacement):
        entry = {"from": "price", "replace": {"00$": replacement}}
        shop.config["sources"]["shop"]["map"] = {"price": entry}
        return shop.again()

    assert "median" in shop.night(in_cents(shop.offers()))
    shop.edit("price", description="In euros")
    assert "median" in shop.again()
    assert "median" in fix("0")
    assert not fix("")
    assert not shop.night(in_cents(shop.offers(factor=0.9)))


def test_a_map_that_finds_nothing_is_no_fix(shop):
    assert shop.night(renamed(shop.offers(), "weight", "mass")) == {"fill"}
    shop.config["sources"]["shop"]["map"] = {"weight": "mas"}
    assert shop.again() == {"fill"}
    shop.config["sources"]["shop"]["map"] = {"weight": "mass"}
    assert not shop.again()


def test_a_new_unit_passes_and_the_history_follows_it(shop):
    assert not shop.night(shop.offers())
    shop.edit("weight", unit="kg")
    assert not shop.night(shop.offers())
    assert not shop.night(shop.offers())
    heavy = [one | {"weight": one["weight"].replace(" g", "000 g")} for one in shop.offers()]
    assert "median" in shop.night(heavy)


def test_a_new_unit_passes_on_the_same_input(shop):
    assert not shop.night(shop.offers())
    shop.edit("weight", unit="kg")
    assert not shop.again()
    assert not shop.night(shop.offers())


def test_a_new_identity_passes_and_hides_nothing(shop):
    offers = shop.offers()
    shop.config["id"] = ["make", "sku"]
    assert shop.night(in_cents(offers[:20]) + offers[20:]) == {"scale"}
    assert shop.night(offers[:80]) == {"missing"}
    assert not shop.night(offers)


def test_an_edit_keeps_the_usual_turnover(shop):
    for _ in range(4):
        assert not shop.night(shop.offers())
    shop.config["id"] = ["make", "sku"]
    assert not shop.again()
    assert shop.night(shop.offers(range(100))) == {"missing"}


def test_recovered_rejects_are_no_longer_usual(new_shop):
    def offers(price):
        return new_shop.offers(range(90)) + [
            one | {"price": price} for one in new_shop.offers(range(90, 120))
        ]

    for _ in range(3):
        assert not new_shop.night(offers("1 or 2 or 3"))
    entry = {"from": "price", "replace": {"1 or 2 or 3": "300"}}
    new_shop.config["sources"]["shop"]["map"] = {"price": entry}
    assert not new_shop.again()
    assert "reject_rate" in new_shop.night(offers("4 or 5 or 6"))


def fix_cents(shop):
    shop.config["sources"]["shop"]["map"] = {"price": {"from": "price", "replace": {"00$": ""}}}


def test_a_first_fix_for_cents_passes(new_shop):
    assert not new_shop.night(in_cents(new_shop.offers()))
    fix_cents(new_shop)
    assert not new_shop.again()


def test_removing_a_fix_for_cents_is_held_until_it_is_accepted(new_shop):
    fix_cents(new_shop)
    assert not new_shop.night(in_cents(new_shop.offers()))
    del new_shop.config["sources"]["shop"]["map"]
    assert new_shop.again() == {"scale"}
    assert "100 times as high" in new_shop.report.health[0].message
    assert new_shop.night(in_cents(new_shop.offers(factor=0.9))) == {"scale"}
    new_shop.accept()
    assert not new_shop.night(in_cents(new_shop.offers()))


def test_a_fix_for_cents_can_go_once_the_site_has_left_them(new_shop):
    fix_cents(new_shop)
    assert not new_shop.night(in_cents(new_shop.offers()))
    del new_shop.config["sources"]["shop"]["map"]
    assert not new_shop.night(new_shop.offers())


def test_a_currency_worth_a_hundredth_passes(shop):
    shop.config["rates"] = {"base": "EUR", "JPY": 100}
    shop.edit("price", convert={"currency": "JPY"})
    assert not shop.again()
