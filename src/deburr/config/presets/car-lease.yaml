# Car lease offers. An alias that stands earlier wins where a record has several.
id: [_source, make, model, variant, lease_duration, mileage_per_year, fuel_type, url]
# The kilowatts beside these words are not the engine's.
words: {lader: rule_out, laden: rule_out, snelladen: rule_out, boordlader: rule_out,
        laadvermogen: rule_out, charger: rule_out, charging: rule_out, ladeleistung: rule_out,
        recharge: rule_out, ricarica: rule_out}
# When `deburr init` chooses this preset. A sale price is no monthly price, so it needs a sign.
fits:
  fields: [make, model, price_per_month]
  typed: [price_per_month]
  without: [join]
  signs:
    - {field: price_per_month, options: {per: month}}
    - {field: price_per_month, key_has: monthly}
    - {field: price_per_month, key_has: lease}
    - {field: price_per_month, key_matches: pm$}
    - {field: lease_duration}
    - {source_has: lease}
fields:
  make:
    type: text
    case: name
    vocabulary: make
    required: true
    aliases: [merk, automerk, brand, manufacturer, car make, make name, brand name, fabrikant,
              marke, marque, marca]
  model:
    type: text
    case: name
    vocabulary: model
    required: true
    aliases: [model name, car model, modelnaam, automodel, modell, modèle, modello]
  variant:
    type: text
    on_error: blank
    aliases: [uitvoering, versie, version, trim, trim level, derivative, edition]
  price_per_month:
    type: money
    per: month
    round: 0
    required: true
    gt: 0
    warn: {le: 10000}
    aliases: [monthly price, price monthly, price pm, monthly payment, monthly rental,
              monthly rate, monthly cost, monthly fee, monthly, per month, lease price,
              prijs per maand, maandprijs, maandbedrag, maandtarief, maandlasten, leaseprijs,
              leaseprijs per maand, leasebedrag, leasetarief, prijs pm, per maand, price, prijs]
  lease_duration:
    type: quantity
    unit: month
    assume_unit: month
    round: 0
    gt: 0
    aliases: [looptijd, looptijd maanden, looptijd in maanden, contractduur, leaseduur, duur,
              leaseperiode, maanden, duration, duration months, lease duration months,
              lease term, term, term months, months term, contract length, contract duration,
              contract term, lease period, months]
  mileage_per_year:
    type: quantity
    unit: km/year
    # The regions that drive in miles. There, and where the region is unknown, a number needs a unit.
    assume_unit:
      unit: km/year
      except_regions: [US, GB, LR, MM, AG, AI, AS, BS, BZ, DM, FK, GD, GG, GU, IM, JE, KN, KY,
                       LC, MP, MS, PR, SH, TC, VC, VG, VI, WS]
    round: 0
    gt: 0
    missing: [unlimited, onbeperkt, unbegrenzt, illimité, illimitato]
    aliases: [annual mileage, yearly mileage, mileage per annum, mileage allowance,
              km per year, kilometers per year, kilometres per year, km year, annual km,
              miles per year, miles per annum, annual miles, km per jaar, kilometers per jaar,
              km jaar, km jr, jaarkilometrage, jaarkilometers, kilometrage per jaar,
              kilometerbundel, kilometrage, kilometers, mileage, km]
  fuel_type:
    type: category
    vocabulary: fuel
    on_error: blank
    aliases: [fuel, brandstof, brandstoftype, brandstofsoort, soort brandstof, kraftstoff,
              carburant, alimentazione]
  transmission:
    type: category
    vocabulary: transmission
    on_error: blank
    aliases: [transmission type, gearbox, transmissie, versnellingsbak, versnelling, schakeling,
              getriebe, boîte de vitesses, cambio, tipo di cambio]
  body_type:
    type: category
    vocabulary: body
    on_error: blank
    aliases: [body, body style, chassis, vehicle chassis, carrosserie, carrosserievorm,
              carrosserietype, koetswerk, karosserie, carrozzeria]
  condition:
    type: category
    vocabulary: condition
    on_error: blank
    aliases: [vehicle condition, new or used, conditie, staat, nieuw of gebruikt,
              nieuw of occasion, zustand]
  engine_specs:
    type: text
    on_error: blank
    aliases: [engine, engine spec, motor, motorisering, motorspecificaties, motor specs]
  battery_kwh:
    type: quantity
    unit: kWh
    find: true
    gt: 0
    on_error: blank
    aliases: [battery, battery capacity, accu, accucapaciteit, batterij, batterijcapaciteit,
              engine specs, engine, engine spec, motor, motorisering, motorspecificaties,
              motor specs]
  power_kw:
    type: quantity
    unit: kW
    find: true
    round: 0
    gt: 0
    on_error: blank
    aliases: [power, vermogen, motorvermogen, engine specs, engine, engine spec, motor,
              motorisering, motorspecificaties, motor specs]
  url:
    type: url
    on_error: blank
    aliases: [offer url, detail url, product url, listing url, link href, link, href]
