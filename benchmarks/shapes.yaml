# A config for each file that shapes.py scores. `source` is its one source, without the path.
shopify.json:
  source: {each: variants, map: {product: ../title, variant: title}}
  fields: {product: text, vendor: text, variant: text, price: money, available: boolean}
jsonld-itemlist.json:
  fields: {position: integer, name: text, price: money, url: url}
jsonld-product.json:
  fields: {name: text, sku: identifier, price: {type: money, parts: [max]}, rating: rating}
jsonld-jobposting.json:
  source: {map: {posted: datePosted}}
  fields:
    {title: text, company: text, posted: datetime, city: text, salary: {type: money, parts: [max, per]}}
jsonld-graph.json:
  source: {each: viewData.webView.structuredData.@graph}
  fields: {name: text, price: money, url: url}
extruct-microdata.json:
  source: {each: offers, map: {product: ../name}}
  fields: {product: text, brand: text, name: text, sku: identifier, price: money}
scrapy-feed.xml:
  fields: {author: text, quote: text, tag: {list: true}}
merchant-rss.xml:
  source: {map: {channel: ../title}}
  fields: {id: identifier, title: text, price: money, condition: text, channel: text}
yandex-yml.xml:
  source: {map: {shop: ../name}}
  fields: {id: identifier, name: text, price: money, stock_quantity: integer, shop: text}
python-literals.csv:
  source: {map: {kind: CoreAttributes.Objekttyp}}
  fields:
    address: text
    price: {type: money, on_error: blank}
    rooms: {type: number, on_error: blank}
    kind: text
    features: {list: true}
headerless.csv:
  source:
    columns: [null, site, title, rent, rooms, area, per_m2]
    map: {per_m2: {decimal: "."}}
  fields: {title: text, rent: money, rooms: integer, area: integer, per_m2: number}
keyed-make-model.json:
  source:
    each: "prijzen.{make}.{model}"
    map:
      price: {from: value, extract: '(?i)€\s?[\d.,-]+ per maand'}
      term: {from: value, extract: '(?i)(\d+) maanden'}
      km: {from: value, extract: '(?i)([\d.]+) ?km'}
  fields: {make: text, model: text, price: {type: money, per: month}, term: integer, km: integer}
keyed-variants.json:
  source: {each: "variants.{key}", map: {size: sizeId, quantity: totalQuantityAvailable}}
  fields: {title: text, id: identifier, size: text, price: money, quantity: integer}
mobilede.db:
  source:
    records: SELECT * FROM Car JOIN Model USING (ModelID) JOIN Manufacturer USING (ManufacturerID)
  fields: {title: text, manufacturer: text, model: text, price: money, mileage: integer}
