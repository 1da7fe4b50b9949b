"""The review page, in a browser."""

import csv
import socket
import threading
from decimal import Decimal
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect
from s3fs import S3FileSystem

from deburr import Pipeline
from deburr.server.app import create_app

CONFIG = """\
# Our shops.
locale: en_GB
sources:
  north: {path: north.jsonl}  # every night
fields:
  name: {type: text, required: true}
"""
FUEL = "  fuel: {type: category, vocabulary: fuel}\n"
PRICE = "  price: money\ndedup: {key: [name]}\n"
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture
def review(page, write):
    """Runs a config with these lines added over some records, and opens its page."""
    server, listener = None, socket.create_server(("127.0.0.1", 0))

    def review(lines, *nights, sources=""):
        nonlocal server
        config = CONFIG.replace("fields:", f"{sources}fields:") + lines
        pipeline = Pipeline.from_file(write("deburr.yaml", config))
        for records in nights:
            write("north.jsonl", [{"name": f"Car {n}"} | one for n, one in enumerate(records)])
            pipeline.run()
        server = uvicorn.Server(uvicorn.Config(create_app(pipeline), log_level="warning"))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}")
        return pipeline

    yield review
    if server:
        server.should_exit = True


def choose(page, label, value=None):
    option = page.locator(".option", has_text=label).first
    option.get_by_role("radio").check()
    if value and option.locator("select").count():
        option.locator("select").select_option(value)
    elif value:
        option.locator("[name=value]").fill(value)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def confirm(page, verb):
    with page.expect_navigation():
        click(page, verb)
    expect(page.locator("#notice")).not_to_be_empty()


def save(page):
    click(page, "Preview")
    confirm(page, "Save")


def undo(page):
    click(page, "Undo…")
    confirm(page, "Undo")


def values(published, field):
    return [record[field] for record in published()]


def fuels(*odd):
    return [{"fuel": fuel} for fuel in ("Diesel", "Diesel", "Diesel", *odd)]


def prices(factor=1):
    return [{"price": f"£{(100 + n) * factor}"} for n in range(60)]


# A field's settings, a text that it reads, one that it asks about, the answer, and the value then.
KINDS = {
    "term": (
        "type: category, vocabulary: fuel",
        "Diesel",
        "Sparky",
        "what it means",
        "Electric",
        "Electric",
    ),
    "unit": ("type: quantity, unit: g", "5 g", "2 zakken", "how much", "1 kg", 2000),
    "period": ("type: money, per: month", "£9 per month", "£12 per week", "Convert", None, 52),
    "currency": ("type: money", "£5", "5 kr", "SEK", None, 5),
    "zone": (
        *("type: datetime, locale: en_US", "2026-05-20T10:00:00Z", "2026-05-20 10:00"),
        *("zone", "Asia/Tokyo", "2026-05-20T01:00:00+00:00"),
    ),
    "base URL": (
        *("type: url", "https://shop.example/a", "/b"),
        *("address", "https://shop.example", "https://shop.example/b"),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_decision_and_its_undo(kind, review, page, published):
    settings, usual, odd, label, answer, value = KINDS[kind]
    review(f"  x: {{{settings}}}\n", [{"x": text} for text in (usual, usual, usual, odd)])
    before = Path("deburr.yaml").read_text(), values(published, "x")
    expect(page.locator(".question .record").first).to_contain_text("Car 3")
    choose(page, label, answer)
    click(page, "Preview")
    expect(page.locator("#outcome ins").first).to_be_visible()
    assert (Path("deburr.yaml").read_text(), values(published, "x")) == before
    confirm(page, "Save")
    expect(page.locator("#questions")).to_have_text("No open question")
    assert values(published, "x") == [*before[1][:3], value]
    assert "# every night" in Path("deburr.yaml").read_text()
    undo(page)
    expect(page.locator("#questions")).to_have_text("1 open question")
    assert (Path("deburr.yaml").read_text(), values(published, "x")) == before


def test_a_term_that_is_extracted(review, page, write, published):
    write(
        "south.jsonl",
        [{"name": f"Van {n} ({one['fuel']})"} for n, one in enumerate(fuels("Sparky"))],
    )
    south = "  south: {path: south.jsonl, map: {fuel: {from: name, extract: '\\((.+)\\)'}}}\n"
    review(FUEL, fuels(), sources=south)
    choose(page, "what it means", "Electric")
    save(page)
    assert values(published, "fuel")[-1] == "Electric"
    undo(page)
    assert "Electric" not in values(published, "fuel")


def test_an_answer_for_one_of_two_sources(review, page, write, published):
    write("south.jsonl", [{"name": f"Van {n}"} | one for n, one in enumerate(fuels("Sparky"))])
    review(FUEL, fuels("Sparky"), sources="  south: south.jsonl\n")
    choose(page, "what it means", "Electric")
    page.get_by_label("north").uncheck()
    save(page)
    assert [one["_source"] for one in published() if one["fuel"] == "Electric"] == ["south"]
    expect(page.locator(".question summary")).to_contain_text("north")


def test_an_unmapped_key(review, page, published):
    review(FUEL, [{"brandstof": "Diesel"}] * 3)
    choose(page, "into a field", "fuel")
    save(page)
    assert values(published, "fuel") == ["Diesel"] * 3
    undo(page)
    assert values(published, "fuel") == [None] * 3


def test_an_unread_word(review, page, published):
    review(PRICE, prices() + [{"price": "£7 zomaar"}] * 20)
    before = Path("deburr.yaml").read_text()
    expect(page.locator(".question")).to_contain_text("zomaar")
    choose(page, "Say what", "label")
    save(page)
    assert "zomaar" in Path("deburr.yaml").read_text()
    undo(page)
    assert Path("deburr.yaml").read_text() == before


def test_leaving_a_question_is_remembered(review, page):
    pipeline = review(FUEL, fuels(MARKUP))
    assert (MARKUP in page.inner_text("main"), page.locator("img").count()) == (True, 0)
    choose(page, "Leave it")
    save(page)
    pipeline.run()
    page.reload()
    expect(page.locator("#questions")).to_have_text("No open question")
    undo(page)
    expect(page.locator("#questions")).to_have_text("1 open question")


def test_a_held_run_is_refused_and_accepted(review, page, published):
    review(PRICE, prices(), prices(100))
    expect(page.locator("h1")).to_have_text("Held back")
    expect(page.locator("header")).to_contain_text("north failed")
    click(page, "Refuse…")
    confirm(page, "Refuse")
    expect(page.locator("h1")).to_have_text("Held back and refused")
    undo(page)
    click(page, "Accept…")
    expect(page.locator("#outcome")).to_contain_text("60 changed")
    assert min(values(published, "price")) == 100
    confirm(page, "Accept and publish")
    assert min(values(published, "price")) == 10_000
    click(page, "Undo…")
    expect(page.locator("#outcome")).to_contain_text("60 changed")
    confirm(page, "Undo")
    assert min(values(published, "price")) == 100


def test_an_alarm_is_fixed(review, page, published):
    review(PRICE, prices(), [{"prijs": one["price"]} for one in prices()])
    expect(page.locator("main")).to_contain_text("Likely cause")
    page.get_by_role("radio").first.check()
    click(page, "Preview")
    expect(page.locator("#outcome")).to_contain_text("publishes the held run")
    confirm(page, "Save")
    expect(page.locator("h1")).to_have_text("Published 60 records")
    assert min(values(published, "price")) == 100


@pytest.mark.parametrize(("label", "groups"), [("the same", 1), ("different", 2)])
def test_a_doubtful_link(label, groups, review, page, write, published):
    write("south.jsonl", [{"name": "Acme K200 kettle steel"}, {"name": "Garden hose"}])
    lines = "link: {by: [name]}\n"
    north = [{"name": "Acme K200 kettle"}, {"name": "Desk lamp"}]
    review(lines, north, sources="  south: {path: south.jsonl}\n")

    def kettles():
        return len({r["_group"] or r["_id"] for r in published() if "Acme" in r["name"]})

    choose(page, f"They are {label}")
    save(page)
    expect(page.locator("#questions")).to_have_text("No open question")
    assert kettles() == groups
    undo(page)
    assert kettles() == 1
    page.locator(".question").get_by_role("link").first.click()
    expect(page.locator("main")).to_contain_text("Other offers")
    assert page.get_by_role("link", name="Acme").count() == 1


def test_choices_outlast_a_reload_a_lost_connection_and_a_broken_config(review, page, published):
    review(FUEL, fuels("Sparky"))
    config = Path("deburr.yaml").read_text()
    choose(page, "what it means", "Electric")
    page.get_by_role("link", name="Records", exact=True).click()
    page.go_back()
    page.reload()
    expect(page.locator(".option:has(:checked) [name=value]")).to_have_value("Electric")

    page.context.set_offline(True)
    click(page, "Preview")
    expect(page.locator("#failure")).to_contain_text("The server does not answer")
    page.context.set_offline(False)
    Path("deburr.yaml").write_text(config + "colour: [\n")
    click(page, "Try again")
    expect(page.locator("#failure")).to_contain_text("deburr.yaml")
    page.reload()
    expect(page.get_by_role("alert").first).to_contain_text("The config has a mistake")
    Path("deburr.yaml").write_text(config)
    save(page)
    assert values(published, "fuel")[-1] == "Electric"
    expect(page.locator("#tray")).to_be_hidden()


def test_a_preview_that_is_out_of_date_saves_nothing(review, page):
    pipeline = review(FUEL, fuels("Sparky"))
    choose(page, "what it means", "Electric")
    click(page, "Preview")
    expect(page.locator("#confirm")).to_be_enabled()
    pipeline.run()
    click(page, "Save")
    expect(page.locator("#failure")).to_contain_text("Your choices are kept")
    assert "Sparky" not in Path("deburr.yaml").read_text()


def test_a_choice_for_a_closed_question_is_pointed_out(review, page):
    pipeline = review(FUEL, fuels("Sparky"))
    choose(page, "what it means", "Electric")
    Path("deburr.yaml").write_text(CONFIG + "  fuel: text\n")
    pipeline.replay()
    click(page, "Preview")
    expect(page.get_by_text("no longer open", exact=True)).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#tray")).to_be_hidden()


def fail_then_save_then_undo(page, count, break_output, mend_output):
    config = Path("deburr.yaml").read_bytes()
    choose(page, "what it means", "Electric")
    click(page, "Preview")
    expect(page.locator("#confirm")).to_be_enabled()
    break_output()
    click(page, "Save")
    expect(page.locator("#failure")).to_contain_text("Your choices are kept")
    assert (Path("deburr.yaml").read_bytes(), count()) == (config, 3)
    mend_output()
    page.reload()
    expect(page.locator("h1").first).to_have_text("The latest replay failed")
    save(page)
    assert count() == 4
    undo(page)
    assert (Path("deburr.yaml").read_bytes(), count()) == (config, 3)


def test_saving_to_a_database(review, page, database):
    review(f"{FUEL}output: {{database: '{database.url}', table: cars}}\n", fuels("Sparky"))
    refusing, allowing = {
        "sqlite": (
            "CREATE TRIGGER no BEFORE INSERT ON cars BEGIN SELECT RAISE(ABORT, 'no'); END",
            "DROP TRIGGER no",
        ),
        "postgres": (
            "ALTER TABLE cars ADD CONSTRAINT no CHECK (fuel <> 'Electric')",
            "ALTER TABLE cars DROP CONSTRAINT no",
        ),
    }[database.kind]
    fail_then_save_then_undo(
        page,
        lambda: database.sql("SELECT count(*) FROM cars")[0][0],
        lambda: database.sql(refusing),
        lambda: database.sql(allowing),
    )


def test_saving_to_s3(s3, review, page, monkeypatch):
    review(FUEL + "output: {dir: 's3://bucket/out', formats: [csv]}\n", fuels("Sparky"))
    call = S3FileSystem._call_s3

    async def read_only(self, method, *arguments, **options):
        if not method.startswith(("get", "head", "list")):
            raise PermissionError("Access Denied")
        return await call(self, method, *arguments, **options)

    def count():
        path = s3 / "out" / (s3 / "out/latest").read_text().strip() / "clean.csv"
        return len(list(csv.DictReader(path.read_text().splitlines())))

    fail_then_save_then_undo(
        page,
        count,
        lambda: monkeypatch.setattr(S3FileSystem, "_call_s3", read_only),
        lambda: monkeypatch.setattr(S3FileSystem, "_call_s3", call),
    )


def test_records_are_found_with_their_history(review, page, published):
    tonight = [{"price": "£89.50 only"}, *prices()[1:], {"price": "£1 or £2", "secret": "hush"}]
    review(PRICE, prices(), tonight)
    page.get_by_role("link", name="Records", exact=True).click()
    expect(page.locator("main")).to_contain_text("1 to 25 of 60")
    page.get_by_text("Filter by a field").click()
    page.locator("[name=column]").select_option("price")
    page.locator("[name=test]").select_option("le")
    page.get_by_label("Value").fill("102")
    click(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(3)
    page.get_by_role("searchbox").fill("ONLY")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Car 0").click()
    expect(page.locator("main")).to_contain_text("£89.50 only")
    assert list(map(Decimal, page.locator(".chart text[dy='-9']").all_text_contents())) == [
        100,
        89.5,
    ]

    page.get_by_role("link", name="Rejected").click()
    for text, count in (("car £2", 1), ("hush", 0)):
        page.get_by_role("searchbox").fill(text)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert (page.locator("article").count(), "hush" in page.inner_text("main")) == (
            count,
            False,
        )


def test_forty_sources_of_forty_fields_are_short_on_a_phone(review, page, write):
    record = {f"field_{n}": str(n) for n in range(40)}
    for n in range(39):
        write(f"s{n}.jsonl", [record | {"name": f"{n}{'long' * 200}"}])
    page.set_viewport_size({"width": 390, "height": 800})
    sources = "".join(f"  s{n}: s{n}.jsonl\n" for n in range(39))
    review("".join(f"  {name}: integer\n" for name in record), [record], sources=sources)
    assert page.locator("[data-source] [data-field]").count() == 40 * 41
    assert page.evaluate("document.documentElement.scrollHeight") < 2 * 800
    for path in ("", "browse", "log"):
        page.goto(f"{'/'.join(page.url.split('/')[:3])}/{path}")
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_all_unanswered_questions_are_left_at_once(review, page, published):
    review(FUEL, fuels("Sparky", "Windy", "Sunny"))
    choose(page, "what it means", "Electric")
    page.get_by_role("button", name="Leave all").click()
    confirm(page, "Save")
    expect(page.locator("#questions")).to_have_text("No open question")
    assert values(published, "fuel") == ["Diesel"] * 3 + ["Electric"]


def test_any_link_is_split_on_its_record(review, page, write, published):
    write("south.jsonl", [{"name": "Acme K200 kettle"}, {"name": "Garden hose"}])
    north = [{"name": "Acme K200 kettle"}, {"name": "Desk lamp"}]
    review("link: {by: [name]}\n", north, sources="  south: {path: south.jsonl}\n")
    home = page.url
    assert len(set(values(published, "_group"))) == 3
    page.goto(f"{home}browse/{published()[0]['_id']}")
    click(page, "This is another item…")
    confirm(page, "Split")
    assert len(set(values(published, "_group"))) == 4
    page.goto(home)
    undo(page)
    assert len(set(values(published, "_group"))) == 3
