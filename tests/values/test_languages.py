"""Each bundled language has the everyday words, and reads what its sites write.

The examples are model-labelled.
"""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from deburr import ParseError, parse_bool, parse_date, parse_money, parse_quantity
from deburr.locales.site_words import bundled_languages, fallback_languages, site_words
from deburr.values.phrases import phrase_key
from deburr.values.rating import RatingReader
from deburr.values.settings import Settings

NOW = datetime(2024, 5, 15, 12, tzinfo=UTC)
LANGUAGES = """
    ar bg cs da de el en es fa fi fr he hi hr hu id it ja ko nb nl pl pt ro ru sk sv th tr uk vi zh
"""
# With `|`, either role will do: languages put the word on different sides of the number.
EVERYDAY_ROLES = {
    "text": "missing",
    "keys": "currency money rating time",
    "boolean": "true false in_stock out_of_stock undecided negation stock",
    "rating": "out_of|scale_first star count label",
    "amounts": "from|or_more up_to|or_less about old now extra tax|tax_included "
    "including|tax_included excluding|tax_excluded free on_request label period unit",
    "dates": "now ago shift label",
}

# The amount, the top of a range, and then the currency, period, tax and bound in any order.
PRICES = [
    ("fi", "alk. 299 €/kk", "299 EUR month from"),
    ("fi", "1 299,00 € sis. alv", "1299 EUR included"),
    ("fi", "100 € (alv 0 %)", "100 EUR excluded"),
    ("fi", "ennen 80 € nyt 55 €", "55 EUR"),
    ("hu", "12 990 Ft-tól", "12990 HUF from"),
    ("hu", "54,9 M Ft", "54900000 HUF"),
    ("hu", "bruttó 450 ezer Ft/hó", "450000 HUF month included"),
    ("hu", "9 990 Ft + ÁFA", "9990 HUF excluded"),
    ("hu", "12 990 Ft helyett 9 990 Ft", "9990 HUF"),
    ("ro", "de la 1.299,99 lei", "1299.99 RON from"),
    ("ro", "450 € pe lună fără TVA", "450 EUR month excluded"),
    ("ro", "2 milioane de lei", "2000000 RON"),
    ("ro", "pret vechi 80 lei pret nou 55 lei", "55 RON"),
    ("sk", "od 1 500 € mesačne", "1500 EUR month from"),
    ("sk", "19,90 € s DPH", "19.90 EUR included"),
    ("hr", "1.299,00 € s PDV-om", "1299 EUR included"),
    ("hr", "od 500 do 700 € mjesečno", "500 700 EUR month"),
    ("id", "Rp 1,5 juta per bulan", "1500000 IDR month"),
    ("id", "Rp150rb", "150000 IDR"),
    ("id", "Rp 2,5 M", "2500000000 IDR"),
    ("id", "Rp 5 - 7 jt", "5000000 7000000 IDR"),
    ("id", "mulai dari Rp 99.000 belum termasuk PPN", "99000 IDR from excluded"),
    ("vi", "2,5 tỷ", "2500000000 VND"),
    ("vi", "15 triệu/tháng", "15000000 VND month"),
    ("vi", "199.000đ", "199000 VND"),
    ("vi", "Từ 10 - 15 triệu", "10000000 15000000 VND"),
    ("bg", "1 299 лв. с ДДС", "1299 BGN included"),
    ("bg", "от 450 евро на месец", "450 EUR month from"),
    ("uk", "від 25 тис. грн на місяць", "25000 UAH month from"),
    ("uk", "1 200 грн без ПДВ", "1200 UAH excluded"),
    ("el", "από 450 € το μήνα", "450 EUR month from"),
    ("el", "19,90 € ΧΩΡΙΣ ΦΠΑ", "19.90 EUR excluded"),
    ("ar_SA", "١٬٢٩٩٫٥٠ ر.س", "1299.50 SAR"),
    ("ar_AE", "85 ألف درهم سنوياً", "85000 AED year"),
    ("ar_SA", "99 ريال غير شامل الضريبة", "99 SAR excluded"),
    ("ar_EG", "يبدأ من ٢ مليون جنيه", "2000000 EGP from"),
    ("fa", "۲۵۰٬۰۰۰ تومان", "250000 IRT"),
    ("fa", "۱۲,۵۰۰,۰۰۰ تومان", "12500000 IRT"),
    ("fa", "۵ میلیون تومان", "5000000 IRT"),
    ("fa", "۵ تا ۷ میلیون تومان", "5000000 7000000 IRT"),
    ("fa", "از ۲۰۰ تا ۳۰۰ تومان", "200 300 IRT"),
    ("fa", "۹۰۰٬۰۰۰ ریال", "900000 IRR"),
    ("he", "\u200f4,500 \u200f₪ לחודש", "4500 ILS month"),
    ("he", 'החל מ-99 ש"ח', "99 ILS from"),
    ("he", '100 ₪ לא כולל מע"מ', "100 ILS excluded"),
    ("he", "2.5 מיליון ש״ח", "2500000 ILS"),
    ("hi", "₹5.5 लाख से शुरू", "550000 INR from"),
    ("hi", "1.2 करोड़ रुपये", "12000000 INR"),
    ("hi", "₹२५,००० प्रति माह", "25000 INR month"),
    ("th", "ราคา1,290บาท", "1290 THB"),
    ("th", "เริ่มต้น 2.5 ล้านบาท", "2500000 THB from"),
    ("th", "15,000 บาทต่อเดือน", "15000 THB month"),
    ("th", "๕๐๐ บาท ไม่รวมภาษี", "500 THB excluded"),
    ("ko", "3억 5,000만원", "350000000 KRW"),
    ("ko", "1만 5천원", "15000 KRW"),
    ("ko", "월 50만원부터", "500000 KRW month from"),
    ("ko", "연봉 3,000~4,000만원", "30000000 40000000 KRW year"),
    ("ko", "12,900원 (부가세 별도)", "12900 KRW excluded"),
    (None, "Rp 1,5 juta", "1500000 IDR"),
    (None, "3만원", "30000 KRW"),
    (None, "۲۵۰٬۰۰۰ تومان", "250000 IRT"),
    (None, "₹5 लाख", "500000 INR"),
    ("en_PK", "Rs 5 لاکھ", "500000 PKR"),
    (None, "15 triệu VND", "15000000 VND"),
    ("id", "Rp 2 miliar", "2000000000 IDR"),
    ("fa", "۵۰۰ هزار تا ۲ میلیون تومان", "500000 2000000 IRT"),
    ("ko", "3억 5천만원", "350000000 KRW"),
    ("ko", "1만5천원", "15000 KRW"),
    ("fi", "149 000 €", "149000 EUR"),
    ("fi", "20 €/h", "20 EUR hour"),
    ("th", "เดือนละ 8,000 บาท", "8000 THB month"),
    ("uk", "150 грн/год", "150 UAH hour"),
    ("ru", "150 руб/год", "150 RUB year"),
]
QUANTITIES = [
    ("fi", "125 tkm", 125000, "km"),
    ("hu", "150 LE", 150, "PS"),
    ("ro", "65 mp", 65, "m2"),
    ("sk", "6 ks", 6, "piece"),
    ("hr", "10 kom", 10, "piece"),
    ("id", "50 rb km", 50000, "km"),
    ("vi", "5 vạn km", 50000, "km"),
    ("bg", "85 кв.м", 85, "m2"),
    ("uk", "120 тис. км", 120000, "km"),
    ("el", "85 τ.μ.", 85, "m2"),
    ("ar", "٥٠٠ جم", 500, "g"),
    ("fa", "۱۲۰ متر مربع", 120, "m2"),
    ("he", '85 מ"ר', 85, "m2"),
    ("hi", "1200 वर्ग फुट", 1200, "ft2"),
    ("th", "35 ตร.ม.", 35, "m2"),
    ("ko", "5만km", 50000, "km"),
]
DATES = [
    ("fi", "3 päivää sitten", "2024-05-12"),
    ("fi", "eilen klo 14.30", "2024-05-14"),
    ("hu", "3 napja", "2024-05-12"),
    ("hu", "tegnap", "2024-05-14"),
    ("ro", "acum 3 zile", "2024-05-12"),
    ("ro", "Reactualizat azi la 10:30", "2024-05-15"),
    ("sk", "pred 3 dňami", "2024-05-12"),
    ("hr", "prije 3 dana", "2024-05-12"),
    ("hr", "3. listopada 2023.", "2023-10-03"),
    (None, "3 listopada 2023", "2023-11-03"),
    ("id", "3 hari yang lalu", "2024-05-12"),
    ("vi", "3 ngày trước", "2024-05-12"),
    ("vi", "3 thg 4, 2026", "2026-04-03"),
    ("vi", "hôm qua", "2024-05-14"),
    ("vi", "ngày 3 tháng 5 năm 2024", "2024-05-03"),
    ("bg", "преди 3 дни", "2024-05-12"),
    ("uk", "3 дні тому", "2024-05-12"),
    ("el", "πριν από 3 ημέρες", "2024-05-12"),
    ("ar", "منذ ٣ أيام", "2024-05-12"),
    ("ar", "منذ يومين", "2024-05-13"),
    ("fa", "۳ روز پیش", "2024-05-12"),
    ("he", "לפני 3 ימים", "2024-05-12"),
    ("hi", "3 दिन पहले", "2024-05-12"),
    ("th", "3 วันที่แล้ว", "2024-05-12"),
    ("th", "3 พฤษภาคม 2567", "2024-05-03"),
    ("ko", "3일 전", "2024-05-12"),
    ("ko", "2024년 5월 3일", "2024-05-03"),
    ("he", "3 במאי 2024", "2024-05-03"),
    ("hu", "2024. május 3.", "2024-05-03"),
    ("fi", "3. toukokuuta 2024", "2024-05-03"),
    ("vi", "3 tháng trước", "2024-02-15"),
    ("vi", "2 năm trước", "2022-05-15"),
    (None, "1 год назад", "2023-05-15"),
]
ANSWERS = [
    ("fi", "Ei varastossa", False),
    ("hu", "Nincs raktáron", False),
    ("ro", "Nu este in stoc", False),
    ("sk", "Skladom > 5 ks", True),
    ("hr", "Nije dostupno", False),
    ("id", "Stok tersisa 3", True),
    ("vi", "Tạm hết hàng", False),
    ("vi", "Sắp hết hàng", True),
    ("bg", "Не е наличен", False),
    ("uk", "Немає в наявності", False),
    ("el", "Άμεσα διαθέσιμο", True),
    ("ar", "غير متوفر حالياً", False),
    ("ar", "متبقي ٣ فقط", True),
    ("ar", "متبقي ٠", False),
    ("fa", "موجود نیست", False),
    ("he", "לא במלאי", False),
    ("hi", "स्टॉक में नहीं है", False),
    ("th", "ไม่มีสินค้า", False),
    ("th", "สินค้าหมดชั่วคราว", False),
    ("ko", "재고 3개 남음", True),
    ("ko", "일시품절", False),
    (None, "품절", False),
    ("hu", "van", True),
]
RATINGS = [
    ("4,5 tähteä (12 arvostelua)", "4.5"),
    ("5-ből 4,5", "4.5 5"),
    ("4,5 din 5", "4.5 5"),
    ("4,5 z 5", "4.5 5"),
    ("4,5 od 5", "4.5 5"),
    ("4,8 dari 5 (1,2rb ulasan)", "4.8 5"),
    ("4,5 trên 5 sao", "4.5 5"),
    ("4,5 от 5", "4.5 5"),
    ("4,5 з 5", "4.5 5"),
    ("4,5 στα 5", "4.5 5"),
    ("٤٫٥ من ٥", "4.5 5"),
    ("۴.۵ از ۵", "4.5 5"),
    ("4.5 מתוך 5", "4.5 5"),
    ("5 में से 4.5 स्टार", "4.5 5"),
    ("5 में से 4", "4 5"),
    ("4.5 จาก 5 ดาว", "4.5 5"),
    ("5점 만점에 4.5점", "4.5 5"),
]
REFUSED = [
    (parse_money, "vi", "2 tỷ 5"),
    (parse_money, "vi", "3tr5"),
    (parse_money, "hi", "साढ़े 3 लाख रुपये"),
    (parse_money, "ko", "3억 5,000"),
    (parse_money, "ko", "3억 5천"),
    (parse_date, "hi", "कल"),
    (parse_money, None, "2,5 tỷ VND"),
    (parse_money, "ko", "3만원대"),
    (parse_money, "vi", "2 triệu rưỡi"),
    (parse_money, "ar_EG", "2 مليون ونصف جنيه"),
    (parse_money, "ar_EG", "2 مليون و 500 ألف جنيه"),
    (parse_quantity, None, "12 MP"),
    (parse_quantity, None, "500 LE"),
    (parse_bool, None, "van"),
    (parse_bool, None, "nu"),
]


def test_the_languages_are_bundled():
    assert set(LANGUAGES.split()) <= set(bundled_languages())


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_a_language_has_each_everyday_role(language):
    words = site_words(language)
    lacking = [
        f"{table}.{role}"
        for table, roles in EVERYDAY_ROLES.items()
        for role in roles.split()
        if not any(words.get(table, {}).get(name) for name in role.split("|"))
    ]
    assert not lacking


def test_no_rating_phrase_has_two_roles():
    roles = {}
    for language in bundled_languages():
        for role, phrases in site_words(language).get("rating", {}).items():
            for phrase in phrases:
                assert roles.setdefault(phrase_key(phrase), role) == role, (language, phrase)


def test_a_language_with_its_own_script_is_asked_only_about_that_script():
    assert set(fallback_languages("품절")) - set(fallback_languages("sold")) == {"ko"}


@pytest.mark.parametrize(("locale", "text", "expected"), PRICES)
def test_price(locale, text, expected):
    money, parts = parse_money(text, locale=locale), expected.split()
    amounts = [Decimal(part) for part in parts if part[0].isdigit()]
    assert [amount for amount in (money.amount, money.max) if amount is not None] == amounts
    assert {money.currency, money.per, money.tax, money.bound} - {None} == {*parts[len(amounts) :]}


@pytest.mark.parametrize(("locale", "text", "value", "unit"), QUANTITIES)
def test_quantity(locale, text, value, unit):
    assert parse_quantity(text, locale=locale) == parse_quantity(f"{value} {unit}")


@pytest.mark.parametrize(("locale", "text", "expected"), DATES)
def test_date(locale, text, expected):
    assert parse_date(text, locale=locale, now=NOW).isoformat() == expected


@pytest.mark.parametrize(("locale", "text", "expected"), ANSWERS)
def test_answer(locale, text, expected):
    assert parse_bool(text, locale=locale) is expected


@pytest.mark.parametrize(("text", "expected"), RATINGS)
def test_rating(text, expected):
    rating = RatingReader(Settings()).read(text)
    assert [part for part in rating if part] == [Decimal(part) for part in expected.split()]


@pytest.mark.parametrize(("parse", "locale", "text"), REFUSED)
def test_what_is_open_or_foreign_is_refused(parse, locale, text):
    with pytest.raises(ParseError):
        parse(text, locale=locale, **({"now": NOW} if parse is parse_date else {}))
