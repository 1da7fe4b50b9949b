# Homes for sale or rent. An alias that stands earlier wins where a record has several.
# When `deburr init` chooses this preset.
fits:
  fields: []
  typed: []
  never: [vehicle, lodging, salary, product]
  signs_needed: 2
  signs:
    - {field: living_area, dimension: area}
    - {has: [living_area, plot_area]}
    - {has: [home_features, rent]}
    - {field: price, has: [living_area]}
    - {field: rooms}
    - {field: bedrooms}
    - {field: floor}
    - {field: place, has: [price, home_price, rent]}
fields:
  title:
    type: text
    on_error: blank
    aliases: [<title>]
  offer_type:
    type: category
    vocabulary: offer_type
    on_error: blank
    aliases: [<offer_type>]
  price:
    type: money
    parts: [max, per, bound]
    gt: 0
    on_error: blank
    aliases: [<home_price>, <price>, <rent>]
  living_area:
    type: quantity
    unit: m²
    # Where homes are also measured in other units, or the region is unknown, a number needs a unit.
    assume_unit:
      unit: m²
      except_regions: [US, CA, GB, IE, IN, PK, BD, LK, NP, HK, SG, MY, AE, MM, LR, PR, TW, KR, JP, TH]
    round: 2
    gt: 0
    on_error: blank
    aliases: [<living_area>, <area>, size]
  plot_area:
    type: quantity
    unit: m²
    round: 2
    gt: 0
    on_error: blank
    aliases: [<plot_area>]
  rooms:
    type: number
    gt: 0
    warn: {le: 50}
    on_error: blank
    aliases: [<rooms>]
  bedrooms:
    type: integer
    ge: 0
    warn: {le: 50}
    on_error: blank
    aliases: [<bedrooms>]
  floor:
    type: integer
    ge: -5
    le: 170
    on_error: blank
    aliases: [<floor>]
  year_built:
    type: integer
    ge: 1000
    le: 2100
    on_error: blank
    aliases: [<year_built>]
  place:
    type: text
    on_error: blank
    aliases: [<place>]
  url:
    type: url
    on_error: blank
    aliases: [listing url, property url, <url>]
