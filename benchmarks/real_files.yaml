# The prices, sizes and dates in the output of seventeen public scrapers. docs/benchmarks.md says
# where the files come from. Paths start from the folder that the script is given.
sources:
  anwb:
    path: cars/anwb-lease.csv
    locale: nl_NL
    map: {name: Model}
  autoscout-it:
    path: cars/autoscout-it.json
    locale: it_IT
    map: {name: Modello, size: Peso a vuoto, other_size: Cilindrata, date: Disponibile da}
  autoscout-nl:
    path: cars/autoscout-nl.csv
    locale: nl_NL
    map: {name: Link, size: Mileage, other_size: power, date: {from: Buildyear, precision: month}}
  quikr:
    path: cars/quikr-in.csv
    locale: en_IN
    map: {size: kms_driven}
  select-csv: &select
    path: cars/selectleasing-uk.csv
    locale: en_GB
    map: {name: car, other_price: initial_payment, size: miles_per_annum, other_size: months_term}
  select-json:
    <<: *select
    path: cars/selectleasing-uk.json
  indeed:
    path: jobs/indeed-us.csv
    locale: en_US
    timezone: America/New_York
    fetched_at: mtime
    map: {name: Job Title, price: Salary, date: Post Date}
  funda:
    path: realestate/funda-nl.json
    locale: nl_NL
    missing: [na]
    map: {name: address, size: usable_area, other_size: plot_area}
  ah-nested:
    path: shop/ah-nl-nested.json
    locale: nl_NL
    map: {other_price: unit_price, size: unit, date: bonus.end}
  ah: &supermarket
    path: shop/ah-nl.json
    locale: nl_NL
    map: {name: n, price: p, size: s}
  hoogvliet:
    <<: *supermarket
    path: shop/hoogvliet-nl.json
  jumbo:
    path: shop/jumbo-nl.csv
    locale: nl_NL
    map: {name: title, price: {decimal: .}, weight: title, volume: title}
  amazon:
    path: shop/amazon-in.json
    locale: en_IN
    map: {name: Product Name}
  flipkart:
    path: shop/flipkart-in.json
    locale: en_IN
    map: {name: Product Name, date: Scraped At}
  jumia:
    path: shop/jumia-ma.json
    locale: fr_MA
  mercadolivre:
    path: shop/mercadolivre-br.jsonl
    locale: pt_BR
    map:
      price: {join: [new_price_reais, new_price_centavos], with: ","}
      other_price: {join: [old_price_reais, old_price_centavos], with: ","}
  shein:
    path: shop/shein-us.csv
    locale: en_US
    map: {name: product_name, price: final_price, other_price: initial_price}
fields:
  name: text
  price: &price {type: money, parts: [max, per, bound, count], on_error: blank}
  other_price: *price
  size: &size {type: quantity, parts: [max, bound, count], on_error: blank}
  other_size: *size
  weight: {type: quantity, unit: g, find: true, on_error: blank}
  volume: {type: quantity, unit: ml, find: true, on_error: blank}
  date: {type: date, parts: [bound], on_error: blank}
dedup: false
