# Shop products. An alias that stands earlier wins where a record has several.
id: [_source, sku, url, name]
# When `deburr init` chooses this preset.
fits:
  fields: [name, price]
  typed: [price]
  without: [per, list, out_of]
  never: [vehicle, lodging, salary, living_area, bedrooms, rooms, home_features]
  is_general: true
  from_parent: [name]
  signs:
    - {field: gtin}
    - {field: brand}
    - {has: [product, sku, shopping]}
    - {field: sku, lacks: [place, area]}
    - {field: rating, lacks: [place, area]}
    - {field: in_stock, lacks: [place, area]}
fields:
  name:
    type: text
    required: true
    min_length: 2
    max_length: 300
    aliases: [product name, title, product title, item name, naam, productnaam, titel, nom,
              nombre, nome, bezeichnung, <title>, <product>]
  url:
    type: url
    on_error: blank
    aliases: [product url, product link, <url>]
  sku:
    type: identifier
    on_error: blank
    aliases: [<sku>, id]
  gtin:
    type: gtin
    on_error: blank
    aliases: [ean, ean13, gtin13, gtin14, gtin12, gtin8, upc, barcode]
  brand:
    type: text
    on_error: blank
    aliases: [<brand>]
  price:
    type: money
    required: true
    gt: 0
    lt: 1000000
    warn: {lt: 100000}
    limits_in: EUR
    aliases: [final price, current price, sale price, new price, <price>]
  weight_g:
    type: quantity
    unit: g
    gt: 0
    on_error: blank
    aliases: [weight, weight kg, net weight, <weight>,
              size, unit size, quantity, content, inhoud, inhalt]
  volume_ml:
    type: quantity
    unit: ml
    gt: 0
    on_error: blank
    aliases: [volume, volume l, <volume>, size, unit size, quantity, content, inhoud, inhalt]
  price_per_kg:
    type: money
    round: 2
    on_error: blank
    compute: {price: price, size: weight_g, per: kg, optional: true}
  price_per_l:
    type: money
    round: 2
    on_error: blank
    compute: {price: price, size: volume_ml, per: l, optional: true}
  rating:
    type: rating
    out_of: 5
    on_error: blank
    aliases: [rating value, average rating, stars, <rating>]
  published:
    type: datetime
    # Outside these years a date is a placeholder: the epoch, the end of 32-bit time, "never".
    ge: 1971-01-01T00:00:00Z
    lt: 2037-12-31T00:00:00Z
    on_error: blank
    aliases: [published at, date published, publication date, posted, posted at, <posted>]
  in_stock:
    type: boolean
    on_error: blank
    aliases: [<stock>]
