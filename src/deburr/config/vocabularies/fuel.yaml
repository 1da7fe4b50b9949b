Electric:
  any: [EV, BEV]
  en: [electrical, electricity, full electric, fully electric, all electric, battery electric, 100% electric]
  nl: [elektrisch, electrisch, elektriciteit, electriciteit, elektrische, volledig elektrisch, 100% elektrisch]
  de: [elektro, elektrisch, strom, vollelektrisch]
  fr: [électrique, électricité, 100% électrique]
  it: [elettrica, elettrico, elettricità]
Gasoline:
  en: [petrol, unleaded, unleaded petrol, premium unleaded, regular unleaded]
  nl: [benzine, euro 95, loodvrij]
  de: [benzin, benziner, super, super 95, super plus 98, super e10 95, super e10]
  fr: [essence, sans plomb, essence sans plomb]
  it: [benzina, benzina senza piombo]
Diesel:
  fr: [gazole, gasoil]
  it: [gasolio]
Hybrid:
  any: [HEV, FHEV]
  en: [full hybrid, self-charging hybrid, petrol hybrid, hybrid petrol, diesel hybrid, hybrid diesel,
       petrol/electric, diesel/electric, electric/gasoline, electric/diesel, hybrid electric,
       petrol/electric hybrid, diesel/electric hybrid]
  nl: [hybride, hybride benzine, hybrid benzine, benzine hybride, hybride diesel, elektro/benzine,
       benzine/elektrisch, elektrisch/benzine, diesel hybride, volledig hybride, full hybride]
  de: [vollhybrid, hybrid benzin, hybrid (benzin/elektro), hybrid (diesel/elektro), elektro/benzin, elektro/diesel]
  fr: [hybride, hybride essence, électrique/essence, électrique/diesel, hybride non rechargeable]
  it: [ibrida, ibrido, elettrica/benzina, elettrica/diesel]
Mild Hybrid:
  any: [MHEV]
  en: [mild hybrid petrol, mild hybrid diesel, petrol mild hybrid, diesel mild hybrid]
  nl: [mild hybride, milde hybride, MHEV benzine, MHEV diesel, mild hybrid benzine]
  fr: [hybride léger, micro-hybride]
  it: [ibrida leggera]
Plug-in Hybrid:
  any: [PHEV, plug-in]
  en: [petrol plug-in hybrid, diesel plug-in hybrid, plug-in hybrid petrol, plug-in hybrid diesel, PHEV petrol, PHEV diesel,
       petrol/plugin elec hybrid, diesel/plugin elec hybrid]
  nl: [plug-in hybride, PHEV benzine, plug-in hybride benzine, plug-in hybrid benzine, stekkerhybride,
       hybride (plug-in), hybrid (plug-in)]
  fr: [hybride rechargeable]
  it: [ibrida plug-in, ibrido plug-in]
LPG:
  en: [autogas]
  nl: [LPG G3, benzine/LPG]
  de: [flüssiggas, autogas (LPG)]
  fr: [GPL]
  it: [GPL, benzina/GPL]
CNG:
  en: [natural gas]
  nl: [aardgas, groengas]
  de: [erdgas, erdgas (CNG)]
  fr: [GNV, gaz naturel]
  it: [metano, benzina/metano]
Hydrogen:
  any: [FCEV]
  en: [fuel cell]
  nl: [waterstof]
  de: [wasserstoff]
  fr: [hydrogène]
  it: [idrogeno]
Ethanol:
  any: [E85, flex fuel]
  fr: [superéthanol]
  it: [etanolo]
