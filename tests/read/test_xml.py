import gzip
import io
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deburr import InputError
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions


def chunks(content, **how):
    content = content.encode() if isinstance(content, str) else content
    return list(read_chunks(io.BytesIO(content), "feed.xml", ReadOptions(**how)))


def read(content, **how):
    """The records, the bytes of the broken parts, and whether the file ends early."""
    batches = [chunk.decode() for chunk in chunks(content, **how)]
    records = [json.loads(raw) for batch in batches for raw in batch.raw(range(batch.height))]
    broken = [part.content for batch in batches for part in batch.broken]
    return records, broken, any(batch.cut_off for batch in batches)


A, B = "<item><n>a</n></item>", "<item><n>b</n></item>"
AB = [{"n": "a"}, {"n": "b"}]
HEAD = '<?xml version="1.0"?>\n<items>'


@pytest.mark.parametrize(
    ("inner", "record"),
    [
        ("<t><value>x</value></t>", {"t": ["x"]}),
        ("<t>x</t><t>y</t>", {"t": ["x", "y"]}),
        ('<price currency="EUR">5</price>', {"price": {"currency": "EUR", "value": "5"}}),
        ("<g:price>5</g:price>", {"price": "5"}),
        ("<g:price>5</g:price><c:price>6</c:price>", {"g:price": "5", "c:price": "6"}),
        ("<t><![CDATA[</item> & <b>]]></t>", {"t": "</item> & <b>"}),
        ("<t>12<sup>99</sup> each</t>", {"t": "12<sup>99</sup> each"}),
        ("<t>A & B&nbsp;&euro;\x0b< 5 ?a&copy=1</t>", {"t": "A & B\xa0€ < 5 ?a&copy=1"}),
        ("<item>x</item>", {"item": "x"}),
    ],
)
def test_a_record_becomes_an_object(inner, record):
    assert read(f"<items><item>{inner}</item></items>") == ([record], [], False)


@pytest.mark.parametrize(
    "bad",
    [
        "<item><n>x</m></item>",
        "<item><n>x",
        "<item><n><![CDATA[x</n></item>",
        "<n/></item>",
        "Traceback",
    ],
)
def test_a_malformed_record_is_one_reject(bad):
    later = "<item><n><![CDATA[b]]></n></item>"
    assert read(f"<items>{A}{bad}{later}</items>") == (AB, [bad.encode()], False)


def test_a_record_that_is_too_deep_is_one_reject():
    records, broken, _ = read(f"<items>{A}<item>{'<x>' * 1500}{'</x>' * 1500}</item>{B}</items>")
    assert (records, len(broken)) == (AB, 1)


def test_appended_documents_are_all_read():
    assert read(f"{HEAD}{A}</items>{HEAD}{B}</items>") == (AB, [], False)
    assert read(f"{HEAD}{A}<item><n>x{HEAD}{B}</items>") == (AB, [b"<item><n>x"], False)


def test_a_file_cut_anywhere_gives_its_whole_records():
    whole = f"{HEAD}{A}{B}</items>"
    for end in range(len(HEAD + A), len(whole)):
        records, _, is_cut = read(whole[:end])
        assert (records, is_cut) == (AB[: whole[:end].count("</item>")], True)


@pytest.mark.parametrize("size", [1, 1 << 20])
def test_one_offer_is_found_after_many_categories(size):
    categories = '<category id="1">x</category>' * 5000
    feed = (
        '<?xml version="1.0" encoding="windows-1251"?><!DOCTYPE yml_catalog SYSTEM "shops.dtd">'
        f'<yml_catalog date="2026-01-02"><shop><categories>{categories}</categories>'
        '<offers><offer id="7"><n>Мёд</n></offer></offers><name>S</name></shop></yml_catalog>'
    )
    content = gzip.compress(feed.encode("cp1251"))
    assert read(content, chunk_bytes=size)[0] == [{"id": "7", "n": "Мёд"}]
    assert chunks(content)[0].wrapper == {"date": '"2026-01-02"', "shop.name": '"S"'}
    assert len(read(content, records="shop.categories.category")[0]) == 5000


def test_atom():
    links = '<link href="a"/><link href="b"/>'
    feed = f'<feed xmlns="urn:x"><title>t</title>{links}<entry><n>a</n></entry></feed>'
    assert read(feed)[0] == AB[:1]


def test_each_shows_the_record():
    feed = f"<shop><group><title>t</title><variants>{A}{B}</variants></group></shop>"
    assert read(feed, each="variants.item")[0] == [{"title": "t", "variants": {"item": AB}}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<r><a n="1"/><a n="2"/><b n="1"/><b n="2"/></r>', "set records to one of r, r.a, r.b"),
        (f"<car><price>5</price><extras>{A}{B}</extras></car>", "set records"),
        (f"<r>{A}{B}<van><n>c</n></van></r>", "set records"),
        ('<r><tags><tag n="1"/><tag n="2"/></tags><products/></r>', "set records"),
        ("<Error><Code>AccessDenied</Code></Error>", "set records"),
        ('<!DOCTYPE r [<!ENTITY e "x">]><items><item><n>&e;</n></item></items>', "entity &e;"),
        ('<?xml version="1.0"?><html><title>503</title></html>', "HTML"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def as_xml(name, value):
    if isinstance(value, list):
        value = "".join(as_xml("value", item) for item in value)
    elif isinstance(value, dict):
        value = "".join(as_xml(*member) for member in value.items())
    else:
        value = escape(value)
    return f"<{name}>{value}</{name}>"


KEYS = st.sampled_from(["n", "item", "items", "prijs", "größe"])
VALUES = st.recursive(
    st.text("ab<>&\"' é]\n", max_size=6).map(str.strip),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3) | st.dictionaries(KEYS, inner, min_size=1)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.dictionaries(KEYS, VALUES, min_size=1), min_size=1, max_size=3),
    st.sampled_from([(1, 1), (2, 90), (210, 1 << 20)]),
)
def test_any_records_come_back_at_any_chunk_size(records, sizes):
    records, size = records * sizes[0], sizes[1]
    feed = HEAD + "\n".join(as_xml("item", record) for record in records) + "</items>"
    assert read(feed, chunk_bytes=size) == (records, [], False)


@pytest.mark.parametrize(
    "attributes",
    [
        "",
        ' id="7" g:x=" a&amp;b "',
        ' id=""',
        ' id="a>b"',
        ' id="a\tb"',
        ' sku="1"',
        " id='7'",
        ' xmlns:g="u" id="7"',
        ' id="&#65;"',
        ' value="v"',
        ' g:sku="2"',
        ' id="a b=" c="d"',
    ],
)
def test_many_plain_records_read_as_a_few_do(attributes):
    def records(count):
        item = f"<item{attributes}><sku> a&lt; </sku><g:price></g:price></item>"
        content = io.BytesIO(f"<items>{item * count}</items>".encode())
        (batch,) = (chunk.decode() for chunk in read_chunks(content, "feed.xml"))
        return batch.raw([0]), [(key, cells.text[0]) for key, cells in batch.columns.items()]

    assert records(300) == records(3)
