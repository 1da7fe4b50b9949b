# Cars on sale. They are described as lease offers are, with another price and an age.
preset: car-lease
id: [_source, make, model, variant, first_registration, year, fuel_type, url]
fits:
  fields: [make, price]
  typed: [price]
  without: [join]
  signs:
    - {field: odometer_km}
    - {field: first_registration}
fields:
  price_per_month: false
  deposit: false
  lease_duration: false
  mileage_per_year: false
  model: {required: false, on_error: blank}
  price:
    type: money
    round: 0
    required: true
    gt: 0
    warn: {ge: 100}
    aliases: [asking price, sale price, selling price, cash price, vraagprijs, verkoopprijs, prijs,
              kaufpreis, preis, prix, prezzo, precio al contado, precio, preço, cena, pris, hinta,
              vételár, preț, fiyat, цена]
  first_registration:
    type: date
    precision: month
    on_error: blank
    aliases: [date vehicle first registered, first registered, registration date,
              datum eerste toelating, eerste toelating, erstzulassung, ez, mise en circulation,
              immatricolazione, matriculación, fecha de matriculación, pierwsza rejestracja]
  year:
    type: integer
    ge: 1885
    le: 2100
    on_error: blank
    aliases: [production year, build year, year of manufacture, registration year, model year,
              vehicle model date, bouwjaar, baujahr, année, anno, año, ano, rok produkcji,
              årsmodell, årgang, vuosimalli, rok výroby, évjárat, год выпуска]
  odometer_km:
    type: quantity
    unit: km
    # The regions that count in miles or mil. There, and in an unknown region, a number needs a unit.
    assume_unit:
      unit: km
      except_regions: [US, GB, LR, MM, AG, AI, AS, BS, BZ, DM, FK, GD, GG, GU, IM, JE, KN, KY,
                       LC, MP, MS, PR, SH, TC, VC, VG, VI, WS, SE]
    round: 0
    ge: 0
    warn: {le: 1000000}
    on_error: blank
    aliases: [odometer, mileage from odometer, kms driven, km driven, kilometerstand, km stand,
              tellerstand, laufleistung, kilométrage, chilometraggio, chilometri, kilometraje,
              kilómetros, quilometragem, przebieg, mätarställning, mittarilukema, najeto, пробег,
              kilometers, kilometres, mileage, km, kms]
