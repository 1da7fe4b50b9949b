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
              marke, marque, marca, hersteller, marka, marka pojazdu, märke, mærke, merke, merkki,
              značka, márka, марка, μάρκα]
    find_in: &titles [title, titel, titre, titolo, título, tytuł, název, cím, otsikko, başlık,
                      заголовок, название, car title, car name, vehicle name, make model,
                      make and model, merk model, name, naam, nom, nome, nombre, nazwa, namn, navn,
                      car, vehicle, auto, fahrzeug, voertuig]
    missing: ["true", "false"]
  model:
    type: text
    case: name
    vocabulary: [model, model_family]
    within: make
    required: true
    aliases: [model name, car model, modelnaam, automodel, modell, modèle, modello, modelo,
              model pojazdu, malli, модель, μοντέλο]
    find_in: *titles
    missing: ["true", "false"]
  model_family:
    type: category
    vocabulary: model_family
    within: make
    find: true
    on_error: blank
    keep_raw: false
    find_in: [model]
  variant:
    type: text
    on_error: blank
    aliases: [uitvoering, versie, version, trim, trim level, derivative, edition]
    find_in: *titles
    without: [make, model]
  price_per_month:
    type: money
    per: month
    parts: [bound]
    round: 0
    required: true
    gt: 0
    warn: {le: 10000}
    aliases: [monthly price, price monthly, price pm, monthly payment, monthly rental,
              monthly rate, monthly cost, monthly fee, monthly, per month, lease price,
              prijs per maand, maandprijs, maandbedrag, maandtarief, maandlasten, leaseprijs,
              leaseprijs per maand, leasebedrag, leasetarief, prijs pm, per maand, leasingrate,
              monatsrate, monatliche rate, preis pro monat, loyer mensuel, mensualité,
              prix par mois, canone mensile, canone, cuota mensual, cuota, precio mensual,
              precio mes, mensalidade, rata miesięczna, månadskostnad, månedspris,
              kuukausierä, měsíční splátka, havidíj, price, prijs, preis, prix, prezzo, precio,
              preço, cena, pris, hinta, preț, fiyat, цена]
  deposit:
    type: money
    round: 0
    ge: 0
    on_error: blank
    aliases: [down payment, initial payment, initial rental, upfront payment, aanbetaling,
              anzahlung, sonderzahlung, apport, premier loyer, anticipo, entrada, wpłata własna,
              opłata wstępna, kontantinsats, udbetaling, käsiraha, akontace]
  lease_duration:
    type: quantity
    unit: month
    assume_unit: month
    round: 0
    gt: 0
    warn: {le: 120}
    on_error: blank
    find_in: [price_per_month]
    aliases: [looptijd, looptijd maanden, looptijd in maanden, contractduur, leaseduur, duur,
              leaseperiode, maanden, duration, duration months, lease duration months,
              lease term, term, term months, months term, contract length, contract duration,
              contract term, contract months, lease period, months,
              laufzeit, vertragslaufzeit, durée, durata,
              duración, plazo, meses, prazo, okres umowy, löptid, løbetid, sopimuskausi]
  mileage_per_year:
    type: quantity
    unit: km/year
    parts: [bound]
    # The regions that drive in miles. There, and where the region is unknown, a number needs a unit.
    assume_unit:
      unit: km/year
      except_regions: [US, GB, LR, MM, AG, AI, AS, BS, BZ, DM, FK, GD, GG, GU, IM, JE, KN, KY,
                       LC, MP, MS, PR, SH, TC, VC, VG, VI, WS]
    round: 0
    gt: 0
    warn: {ge: 1000, le: 100000}
    on_error: blank
    find_in: [price_per_month]
    # Beside the car's age, these keys are its odometer.
    unless:
      aliases: [kilometrage, kilometers, mileage, km]
      beside: [year, production year, build year, year of manufacture, first registration,
               registration date, registration year, bouwjaar, baujahr, erstzulassung, année,
               mise en circulation, anno, immatricolazione, año, ano, rok produkcji, rok výroby]
      # So is a distance without a period, from 60,000 up or from 10,000 up and not in hundreds.
      pattern: '(?i)^\s*(([6-9]\d|[1-9]\d\d)[\s.,]?\d{3}|\d\d[\s.,]?\d([1-9]\d|\d[1-9]))\s*(kms?|mi|miles)?\s*$'
    missing: [unlimited, onbeperkt, unbegrenzt, illimité, illimitato]
    aliases: [annual mileage, yearly mileage, mileage per annum, mileage allowance,
              km per year, kilometers per year, kilometres per year, km year, annual km,
              miles per year, miles per annum, annual miles, km per jaar, kilometers per jaar,
              km jaar, km jr, jaarkilometrage, jaarkilometers, kilometrage per jaar,
              kilometerbundel, km pro jahr, jahreskilometer, jahresfahrleistung,
              laufleistung pro jahr, kilométrage annuel, km par an, km annui, km anuales, km año,
              km por ano, roczny limit km, km per år, kilometrage, kilometers, mileage, km]
  fuel_type:
    type: category
    vocabulary: fuel
    on_error: blank
    aliases: [fuel, brandstof, brandstoftype, brandstofsoort, soort brandstof, kraftstoff,
              carburant, alimentazione, kraftstoffart, carburante, combustible, combustível,
              paliwo, rodzaj paliwa, drivmedel, bränsle, brændstof, drivstoff, polttoaine, palivo,
              üzemanyag, combustibil, yakıt, топливо]
  transmission:
    type: category
    vocabulary: transmission
    one_of: [Automatic, Manual]
    on_error: blank
    aliases: [transmission type, gearbox, transmissie, versnellingsbak, versnelling, schakeling,
              getriebe, boîte de vitesses, cambio, tipo di cambio, vehicle transmission,
              getriebeart, transmisión, caixa, skrzynia biegów, växellåda, gearkasse, girkasse,
              vaihteisto, převodovka, sebességváltó, cutie de viteze, vites, коробка передач]
  body_type:
    type: category
    vocabulary: body
    on_error: blank
    aliases: [body, body style, chassis, vehicle chassis, carrosserie, carrosserievorm,
              carrosserietype, koetswerk, karosserie, carrozzeria, carrocería, carroçaria,
              nadwozie, typ nadwozia, kaross, karrosseri, korimalli, caroserie, кузов]
  condition:
    type: category
    vocabulary: condition
    on_error: blank
    aliases: [vehicle condition, new or used, conditie, staat, nieuw of gebruikt,
              nieuw of occasion, zustand, état, condizione, stan, skick, stav, állapot, состояние]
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
    aliases: [battery, battery capacity, accu, accucapaciteit, batterij, batterijcapaciteit]
    find_in: [engine_specs]
  power_kw:
    type: quantity
    unit: kW
    find: true
    round: 0
    gt: 0
    on_error: blank
    aliases: [power, vermogen, motorvermogen, leistung, puissance, potenza, potencia, moc, effekt,
              engine power, engine kw, engine hp, motor kw, motor pk, motor ps]
    find_in: [engine_specs]
  displacement_cc:
    type: quantity
    unit: cm3
    find: true
    round: 0
    gt: 0
    warn: {ge: 49, le: 9000}
    on_error: blank
    aliases: [displacement, engine displacement, engine size, engine capacity, cilinderinhoud,
              motorinhoud, hubraum, cylindrée, cilindrata, cilindrada, pojemność skokowa,
              motorvolym, objem motoru, объём двигателя]
    find_in: [engine_specs]
  url:
    type: url
    on_error: blank
    aliases: [offer url, detail url, product url, listing url, link href, link, href]
