New:
  en: [brand new, new car, NewCondition, "https://schema.org/NewCondition", "http://schema.org/NewCondition"]
  nl: [nieuw, nieuwe, nieuwe auto, fabrieksnieuw]
  de: [neu, neuwagen, neufahrzeug]
  fr: [neuf, neuve, véhicule neuf]
  it: [nuovo, nuova]
Used:
  en: [pre-owned, second-hand, used car, certified pre-owned, approved used, nearly new, ex-demo,
       UsedCondition, "https://schema.org/UsedCondition", "http://schema.org/UsedCondition"]
  nl: [gebruikt, occasion, tweedehands, 2e hands, jong gebruikt, gebruikte auto, ex-lease, demo]
  de: [gebraucht, gebrauchtwagen, gebrauchtfahrzeug, jahreswagen, vorführfahrzeug]
  fr: [occasion, d'occasion]
  it: [usato, usata, aziendale, dimostrativo]
