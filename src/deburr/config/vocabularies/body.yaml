ignore: ["{n}-door", "{n} doors", "{n}dr", "{n}drs", "{n}d", "{n}-deurs", "{n} deuren", "{n}-türer",
         "{n}-türig", "{n} portes", "{n}p", "{n} porte", compact, compacte, small, large, mid-size]
SUV:
  en: [crossover, crossover SUV, sport utility vehicle, sport utility, off-road, 4x4, SUV coupe, coupe SUV]
  nl: [terreinwagen, terreinauto]
  de: [geländewagen]
  fr: [tout-terrain]
  it: [fuoristrada]
Hatchback:
  en: [hatch, liftback, city car, supermini]
  nl: [stadsauto]
  de: [schrägheck, kleinwagen, kompaktwagen]
  fr: [citadine]
  it: [utilitaria, due volumi, 2 volumi]
Sedan:
  en: [saloon, notchback]
  de: [limousine, stufenheck]
  fr: [berline]
  it: [berlina, tre volumi, 3 volumi]
Station Wagon:
  any: [SW]
  en: [estate, wagon, shooting brake, tourer, touring]
  nl: [stationwagen, station, stationcar, combi]
  de: [kombi]
  fr: [break]
  it: [familiare, giardinetta]
MPV:
  en: [minivan, people carrier]
  nl: [ruimtewagen, monovolume]
  de: [großraumlimousine, kleinbus, van/kleinbus]
  fr: [monospace, ludospace]
  it: [monovolume]
Coupe:
  de: [sportwagen/coupé]
Convertible:
  en: [cabriolet, cabrio, roadster]
  fr: [décapotable]
  it: [decappottabile, spider]
Van:
  en: [panel van, cargo van]
  nl: [bestelwagen, bestelauto, bestelbus, bedrijfswagen, bedrijfsauto, gesloten bestel]
  de: [transporter, kastenwagen, lieferwagen]
  fr: [utilitaire, fourgon, fourgonnette]
  it: [furgone, furgoni/van, furgonato]
Pickup:
  en: [pickup truck, crew cab pickup, extended cab pickup, regular cab pickup]
