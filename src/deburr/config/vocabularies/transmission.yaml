ignore: ["{n}-speed", "{n} speed", "{n} gears", transmission, gearbox, "{n}-traps", "{n} versnellingen",
         "{n}-bak", "{n}-gang", "{n} vitesses", "{n} rapports", boîte, "{n} marce", cambio]
Automatic:
  any: [auto, aut, AT, CVT, e-CVT, DSG, DCT, EDC, PDK, AMT, S tronic, Tiptronic, Steptronic, EAT8]
  en: [automatic, dual clutch]
  nl: [automaat, automatisch, automatische, automatische transmissie, traploze automaat]
  de: [automatik, automatikgetriebe, doppelkupplungsgetriebe]
  fr: [automatique, BVA, BVA6, BVA7, BVA8]
  it: [automatico, automatica]
Manual:
  any: [MT, 5MT, 6MT, man]
  en: [stick shift]
  nl: [handgeschakeld, handgeschakelde, handmatig, handbak, handschakeling, schakel, geschakeld, manueel]
  de: [schaltgetriebe, manuell, handschaltung, schaltung]
  fr: [manuelle, mécanique, BVM, BVM5, BVM6]
  it: [manuale, meccanico]
