# Shop products. An alias that stands earlier wins where a record has several.
id: [_source, sku, url, name]
# When `deburr init` chooses this preset.
fits:
  fields: [name, price]
  without: [per, parts, list, out_of]
  signs: [{field: sku}, {field: gtin}, {field: brand}, {field: rating}, {field: in_stock}]
fields:
  name:
    type: text
    required: true
    min_length: 2
    max_length: 300
    aliases: [product name, title, product title, item name, naam, productnaam, titel, nom,
              nombre, nome, bezeichnung]
  url:
    type: url
    on_error: blank
    aliases: [product url, product link, link href, link, href]
  sku:
    type: identifier
    on_error: blank
    aliases: [product id, item id, article number, artikelnummer, asin, id]
  gtin:
    type: gtin
    on_error: blank
    aliases: [ean, ean13, gtin13, gtin14, gtin12, gtin8, upc, barcode]
  brand:
    type: text
    on_error: blank
    aliases: [brand name, manufacturer, merk, marke, marque, marca]
  price:
    type: money
    required: true
    gt: 0
    lt: 1000000
    limits_in: EUR
    aliases: [final price, current price, sale price, prijs, preis, prix, precio, preço, prezzo]
  weight_g:
    type: quantity
    unit: g
    gt: 0
    on_error: blank
    aliases: [weight, weight kg, net weight, gewicht, poids, peso,
              size, unit size, quantity, content, inhoud, inhalt]
  volume_ml:
    type: quantity
    unit: ml
    gt: 0
    on_error: blank
    aliases: [volume, volume l, volumen, size, unit size, quantity, content, inhoud, inhalt]
  rating:
    type: rating
    out_of: 5
    on_error: blank
    aliases: [rating value, average rating, stars, beoordeling, bewertung]
  published:
    type: datetime
    # Outside these years a date is a placeholder: the epoch, the end of 32-bit time, "never".
    ge: 1971-01-01T00:00:00Z
    lt: 2037-12-31T00:00:00Z
    on_error: blank
    aliases: [published at, date published, publication date, posted, posted at, date posted,
              date added, gepubliceerd, geplaatst]
  in_stock:
    type: boolean
    on_error: blank
    aliases: [availability, available, stock status, stock, op voorraad, voorraad,
              beschikbaarheid, verfügbarkeit, disponibilité]
