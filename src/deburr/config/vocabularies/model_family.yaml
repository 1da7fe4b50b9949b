# The model families of each make in make.yaml, with the local names and codes that titles use.
# Case, accents, spacing and hyphens need no terms of their own; `#` stands for one digit.
# No term may be a word once its spaces are gone: `Class E` would match every `Classe`.
# A family whose name holds another's (Corolla Cross) is listed, or it would be read as that one.
Abarth:
  "124 Spider": ["124"]
  "500": ["500C"]
  "500e":
  "595": ["595C"]
  "600e":
  "695": ["695C"]
  Grande Punto:
  Punto: [Punto Evo]
Acura:
  ADX:
  CL:
  ILX:
  Integra:
  MDX:
  NSX:
  RDX:
  RL:
  RLX:
  RSX:
  TL:
  TLX:
  TSX:
  ZDX:
Aiways:
  U5:
  U6:
Aixam:
  City:
  Coupé:
  Crossline:
  Crossover:
  Minauto:
Alfa Romeo:
  "145":
  "146":
  "147":
  "156":
  "159":
  "166":
  "33 Stradale":
  "4C":
  "8C":
  Brera:
  Giulia:
  Giulietta:
  GT:
  GTV:
  Junior:
  MiTo:
  Spider:
  Stelvio:
  Tonale:
Alpina:
  B3:
  B4:
  B5:
  B6:
  B7:
  B8:
  B10:
  D3:
  D4:
  D5:
  XB7:
  XD3:
  XD4:
Alpine:
  A110: [A110S, A110R]
  A290:
  A390:
Aston Martin:
  Cygnet:
  DB7:
  DB9:
  DB11:
  DB12:
  DBS:
  DBX: [DBX707]
  Rapide:
  Valhalla:
  Vanquish:
  Vantage:
  Virage:
Audi:
  "80":
  "100":
  A1:
  A2:
  A3:
  A4: [А4]
  A5:
  A6: [А6]
  A7:
  A8:
  Q2:
  Q3:
  Q4 e-tron: [Q4]
  Q5:
  Q6 e-tron: [Q6]
  Q7:
  Q8:
  Q8 e-tron: [Q8 Sportback e-tron]
  e-tron:
  e-tron GT:
  R8:
  RS3:
  RS4:
  RS5:
  RS6:
  RS7:
  RS Q3:
  RS Q8:
  S1:
  S3:
  S4:
  S5:
  S6:
  S7:
  S8:
  SQ2:
  SQ5:
  SQ6 e-tron: [SQ6]
  SQ7:
  SQ8:
  TT: [TTS, TT RS]
BAIC:
  BJ30:
  BJ40:
  BJ60:
  EU5:
  X35:
  X55:
  X7:
  X75:
Bentley:
  Arnage:
  Azure:
  Bentayga:
  Brooklands:
  Continental: [Continental GT, Continental GTC]
  Flying Spur: [Continental Flying Spur]
  Mulsanne:
BMW:
  "1 Series": ["1", Serie 1, Seria 1, Series 1, "1 Serie", "1er", "1 Reeks", Řada 1, "1 серия",
    "1 серии", "1##", "1##d", "1##i", "1##e", "1##xd", "1##xi", "1##xe", "1##ci", "1##cd", "1##ti",
    "1##iA", "1##dA", "1##Li", "1##Ld", "1##Le", "M1##", "M1##i", "M1##d", "M1##e"]
  "2 Series": ["2", Serie 2, Seria 2, Series 2, "2 Serie", "2er", "2 Reeks", Řada 2, "2 серия",
    "2 серии", "2##", "2##d", "2##i", "2##e", "2##xd", "2##xi", "2##xe", "2##ci", "2##cd", "2##ti",
    "2##iA", "2##dA", "2##Li", "2##Ld", "2##Le", "M2##", "M2##i", "M2##d", "M2##e"]
  "3 Series": ["3", Serie 3, Seria 3, Series 3, "3 Serie", "3er", "3 Reeks", Řada 3, "3 серия",
    "3 серии", "3##", "3##d", "3##i", "3##e", "3##xd", "3##xi", "3##xe", "3##ci", "3##cd", "3##ti",
    "3##iA", "3##dA", "3##Li", "3##Ld", "3##Le", "M3##", "M3##i", "M3##d", "M3##e"]
  "4 Series": ["4", Serie 4, Seria 4, Series 4, "4 Serie", "4er", "4 Reeks", Řada 4, "4 серия",
    "4 серии", "4##", "4##d", "4##i", "4##e", "4##xd", "4##xi", "4##xe", "4##ci", "4##cd", "4##ti",
    "4##iA", "4##dA", "4##Li", "4##Ld", "4##Le", "M4##", "M4##i", "M4##d", "M4##e"]
  "5 Series": ["5", Serie 5, Seria 5, Series 5, "5 Serie", "5er", "5 Reeks", Řada 5, "5 серия",
    "5 серии", "5##", "5##d", "5##i", "5##e", "5##xd", "5##xi", "5##xe", "5##ci", "5##cd", "5##ti",
    "5##iA", "5##dA", "5##Li", "5##Ld", "5##Le", "M5##", "M5##i", "M5##d", "M5##e"]
  "6 Series": ["6", Serie 6, Seria 6, Series 6, "6 Serie", "6er", "6 Reeks", Řada 6, "6 серия",
    "6 серии", "6##", "6##d", "6##i", "6##e", "6##xd", "6##xi", "6##xe", "6##ci", "6##cd", "6##ti",
    "6##iA", "6##dA", "6##Li", "6##Ld", "6##Le", "M6##", "M6##i", "M6##d", "M6##e"]
  "7 Series": ["7", Serie 7, Seria 7, Series 7, "7 Serie", "7er", "7 Reeks", Řada 7, "7 серия",
    "7 серии", "7##", "7##d", "7##i", "7##e", "7##xd", "7##xi", "7##xe", "7##ci", "7##cd", "7##ti",
    "7##iA", "7##dA", "7##Li", "7##Ld", "7##Le", "M7##", "M7##i", "M7##d", "M7##e"]
  "8 Series": ["8", Serie 8, Seria 8, Series 8, "8 Serie", "8er", "8 Reeks", Řada 8, "8 серия",
    "8 серии", "8##", "8##d", "8##i", "8##e", "8##xd", "8##xi", "8##xe", "8##ci", "8##cd", "8##ti",
    "8##iA", "8##dA", "8##Li", "8##Ld", "8##Le", "M8##", "M8##i", "M8##d", "M8##e"]
  i3: [i3s]
  i4:
  i5:
  i7:
  i8:
  iX:
  iX1:
  iX2:
  iX3:
  M2:
  M3:
  M4:
  M5:
  M6:
  M8:
  X1:
  X2:
  X3: [Х3]
  X4:
  X5: [Х5, X5M]
  X6: [Х6, X6M]
  X7:
  XM:
  Z3:
  Z4:
  Z8:
Bugatti:
  Chiron:
  Veyron:
Buick:
  Cascada:
  Century:
  Enclave:
  Encore:
  Encore GX:
  Envision:
  Envista:
  LaCrosse:
  LeSabre:
  Lucerne:
  Park Avenue:
  Rainier:
  Regal:
  Rendezvous:
  Terraza:
  Verano:
BYD:
  Atto 2:
  Atto 3:
  Dolphin:
  Dolphin Surf:
  e6:
  eMax 7:
  ETP3:
  Han:
  Qin:
  Seagull:
  Seal:
  Seal 6:
  Seal U:
  Sealion 5:
  Sealion 6:
  Sealion 7:
  Shark:
  Song:
  Tang:
  Yuan:
Cadillac:
  ATS:
  BLS:
  CT4:
  CT5:
  CT6:
  CTS:
  DeVille:
  DTS:
  Eldorado:
  ELR:
  Escalade:
  Lyriq:
  Optiq:
  Seville:
  SRX:
  STS:
  Vistiq:
  XLR:
  XT4:
  XT5:
  XT6:
  XTS:
Caterham:
  Seven:
Changan:
  Alsvin:
  CS35:
  CS55:
  CS75:
  CS95:
  Eado:
  UNI-K:
  UNI-T:
  UNI-V:
Chery:
  Amulet:
  Arrizo 5:
  Arrizo 8:
  QQ:
  Tiggo:
  Tiggo 2:
  Tiggo 3:
  Tiggo 4:
  Tiggo 5:
  Tiggo 7:
  Tiggo 8:
  Tiggo 9:
Chevrolet:
  Astro:
  Avalanche:
  Aveo: [Авео]
  Beat:
  Blazer:
  Bolt:
  Bolt EUV:
  Camaro:
  Caprice:
  Captiva:
  Cavalier:
  Cobalt:
  Colorado:
  Corvette:
  Cruze: [Круз]
  Enjoy:
  Epica:
  Equinox:
  Evanda:
  Express:
  HHR:
  Impala:
  Kalos:
  Lacetti: [Лачетти]
  Lanos:
  Malibu:
  Matiz:
  Monte Carlo:
  Niva: [Нива]
  Nubira:
  Onix:
  Optra:
  Orlando:
  Rezzo:
  S-10:
  Sail:
  Silverado:
  Sonic:
  Spark:
  SSR:
  Suburban:
  Tacuma:
  Tahoe:
  Tavera:
  Tracker:
  Trailblazer:
  Traverse:
  Trax:
  Uplander:
  Venture:
  Volt:
Chrysler:
  "200":
  "300": ["300C", "300S"]
  "300M":
  Aspen:
  Concorde:
  Crossfire:
  Delta:
  Grand Voyager:
  Neon:
  Pacifica:
  PT Cruiser:
  Sebring:
  Town & Country: [Town and Country]
  Voyager:
  Ypsilon:
Citroën:
  "2CV":
  Ami:
  Basalt:
  Berlingo: [ë-Berlingo]
  C-Crosser:
  C-Elysée:
  C-Zero:
  C1:
  C2:
  C3: [ë-C3]
  C3 Aircross: [ë-C3 Aircross]
  C3 Picasso:
  C3 Pluriel:
  C4: [ë-C4]
  C4 Aircross:
  C4 Cactus: [Cactus]
  C4 Picasso:
  C4 SpaceTourer:
  C4 X: [ë-C4 X]
  C5:
  C5 Aircross:
  C5 X:
  C6:
  C8:
  C15:
  Dispatch:
  DS3:
  DS4:
  DS5:
  Evasion:
  Grand C4 Picasso: [C4 Grand Picasso]
  Grand C4 SpaceTourer: [C4 Grand SpaceTourer]
  Jumper:
  Jumpy: [ë-Jumpy]
  Nemo:
  Relay:
  Saxo:
  SpaceTourer: [ë-SpaceTourer]
  Xantia:
  Xsara:
  Xsara Picasso:
Cupra:
  Ateca:
  Born:
  Formentor:
  Leon:
  Raval:
  Tavascan:
  Terramar:
Dacia:
  Bigster:
  Dokker:
  Duster:
  Jogger:
  Lodgy:
  Logan:
  Sandero:
  Solenza:
  Spring:
Daewoo:
  Evanda:
  Gentra:
  Kalos:
  Lacetti:
  Lanos: [Ланос]
  Leganza:
  Matiz: [Матиз]
  Nexia: [Нексия]
  Nubira:
  Sens:
  Tacuma:
DAF:
  CF:
  LF:
  XF:
  XG:
Daihatsu:
  Charade:
  Copen:
  Cuore:
  Materia:
  Move:
  Sirion:
  Terios:
  Trevis:
  YRV:
Datsun:
  GO:
  GO Plus:
  mi-DO:
  on-DO:
  redi-GO:
DFSK:
  E5:
  EC35:
  Fengon 5:
  Fengon 500:
  Glory 580:
  Seres 3:
Dodge:
  Avenger:
  Caliber:
  Caravan:
  Challenger:
  Charger:
  Dakota:
  Dart:
  Durango:
  Grand Caravan:
  Hornet:
  Intrepid:
  Journey:
  Magnum:
  Neon:
  Nitro:
  Ram:
  Stratus:
  Viper:
Dongfeng:
  Box:
  Shine:
Donkervoort:
  D8:
  F22:
DS:
  DS 3: ["3"]
  DS 4: ["4"]
  DS 5: ["5"]
  DS 7: ["7"]
  DS 9: ["9"]
  N°4:
  N°8:
Ebro:
  S400:
  S700:
  S800:
Exeed:
  LX:
  RX:
  TXL:
  VX:
Ferrari:
  "12Cilindri":
  "296":
  "360":
  "456":
  "458":
  "488":
  "550":
  "575M": ["575"]
  "599":
  "612":
  "812":
  California:
  F12: [F12berlinetta]
  F355:
  F430:
  F8:
  FF:
  GTC4Lusso:
  LaFerrari:
  Mondial:
  Portofino:
  Purosangue:
  Roma:
  SF90:
  Testarossa:
Fiat:
  "124 Spider":
  "500": ["500C", "500e", "500S", Nuova 500, Nuevo 500, Nouvelle 500, New 500]
  "500L":
  "500X":
  "600": ["600e"]
  Albea:
  Avventura:
  Barchetta:
  Brava:
  Bravo:
  Croma:
  Doblò: [E-Doblò]
  Ducato: [E-Ducato]
  Fiorino:
  Freemont:
  Fullback:
  Grande Panda:
  Grande Punto:
  Idea:
  Linea:
  Marea:
  Multipla:
  Palio:
  Panda: [Pandina]
  Punto:
  Qubo:
  Scudo: [E-Scudo]
  Sedici:
  Seicento:
  Stilo:
  Strada:
  Talento:
  Tipo:
  Topolino:
  Ulysse:
  Uno:
Fisker:
  Karma:
  Ocean:
Force Motors:
  Gurkha:
  Traveller:
  Trax:
  Urbania:
Ford:
  Aspire: [Figo Aspire]
  B-Max:
  Bronco:
  Bronco Sport:
  C-Max: [Focus C-Max]
  Capri:
  Cougar:
  Crown Victoria:
  E-Series: [Econoline, E-150, E-250, E-350, E-450]
  EcoSport:
  Edge:
  Endeavour: [Endeavor]
  Escape:
  Escort:
  Everest:
  Excursion:
  Expedition:
  Explorer:
  F-150:
  F-250:
  F-350:
  F-450:
  F-550:
  Fiesta: [Фиеста]
  Figo:
  Five Hundred:
  Flex:
  Focus: [Фокус]
  Freestar:
  Freestyle:
  Fusion:
  Galaxy:
  Grand C-Max:
  Ikon:
  Ka:
  Kuga: [Куга]
  Maverick:
  Mondeo: [Мондео]
  Mustang:
  Mustang Mach-E: [Mach-E]
  Puma:
  Ranger:
  S-Max:
  Sierra:
  StreetKa:
  Taurus:
  Thunderbird:
  Tourneo:
  Tourneo Connect: [Grand Tourneo Connect]
  Tourneo Courier:
  Tourneo Custom:
  Transit: [E-Transit, Транзит]
  Transit Connect:
  Transit Courier: [E-Transit Courier]
  Transit Custom: [E-Transit Custom]
  Windstar:
GAZ:
  Gazelle: [Газель]
  Sobol: [Соболь]
  Volga: [Волга]
Geely:
  Atlas:
  Cityray:
  Coolray:
  Emgrand:
  EX5:
  Monjaro:
  Okavango:
  Starray:
  Tugella:
Genesis:
  G70:
  G80:
  G90:
  GV60:
  GV70:
  GV80:
GMC:
  Acadia:
  Canyon:
  Envoy:
  Hummer EV:
  Jimmy:
  Safari:
  Savana:
  Sierra:
  Sonoma:
  Terrain:
  Yukon:
GWM:
  Hover:
  Ora 03: [Ora Funky Cat]
  Ora 07:
  Poer:
  Steed:
  Wey 03:
  Wey 05:
  Wingle:
Haval:
  Dargo:
  F7:
  F7x:
  H2:
  H5:
  H6:
  H9:
  Jolion:
  M6:
Hindustan Motors:
  Ambassador:
Honda:
  Accord: [Аккорд]
  Amaze:
  BR-V:
  Brio:
  City:
  Civic: [Цивик]
  Clarity:
  CR-V:
  CR-X:
  CR-Z:
  Crosstour:
  e:
  "e:Ny1":
  Element:
  Elevate:
  Fit:
  FR-V:
  Freed:
  HR-V:
  Insight:
  Integra:
  Jazz:
  Legend:
  Logo:
  Mobilio:
  NSX:
  Odyssey:
  Passport:
  Pilot:
  Prelude:
  Prologue:
  Ridgeline:
  S2000:
  Shuttle:
  Stream:
  Vezel:
  WR-V:
  ZR-V:
Hongqi:
  E-HS9:
  EH7:
  EHS7:
  H5:
  H9:
  HS5:
Hummer:
  H1:
  H2:
  H3:
Hyundai:
  Accent: [Акцент]
  Alcazar:
  Atos: [Atoz]
  Aura:
  Azera:
  Bayon:
  Coupé:
  Creta: [Крета]
  Elantra: [Элантра]
  Eon:
  Equus:
  Exter:
  Galloper:
  Genesis:
  Getz:
  Grand i10: [i10 Grand]
  Grand Santa Fe:
  Grandeur:
  H-1:
  H350:
  i10:
  i20:
  i30: [i30N, i30cw]
  i40:
  i800:
  Inster:
  Ioniq:
  Ioniq 5:
  Ioniq 6:
  Ioniq 9:
  ix20:
  ix35:
  ix55:
  Kauai:
  Kona:
  Matrix:
  Nexo:
  Palisade:
  Santa Cruz:
  Santa Fe: [Санта Фе]
  Santro:
  Solaris: [Солярис]
  Sonata: [Соната]
  Starex:
  Staria:
  Terracan:
  Tiburon:
  Trajet:
  Tucson: [Туссан]
  Veloster:
  Venue:
  Veracruz:
  Verna:
  Xcent:
Ineos:
  Grenadier:
  Quartermaster:
Infiniti:
  EX: ["EX##", "EX##d"]
  FX: ["FX##", "FX##d"]
  G: [G25, G35, G37]
  JX: [JX35]
  M: [M30d, M35, M35h, M37, M45, M56]
  Q30:
  Q40:
  Q45:
  Q50:
  Q60:
  Q70:
  QX4:
  QX30:
  QX50:
  QX55:
  QX56:
  QX60:
  QX70:
  QX80:
Isuzu:
  D-Max:
  MU-7:
  MU-X:
  Rodeo:
  Trooper:
Iveco:
  Daily:
  Eurocargo:
  Massif:
  S-Way:
  Stralis:
JAC:
  e-JS1:
  e-JS4:
  iEV7S:
  J7:
  JS2:
  JS3:
  JS4:
  JS6:
  JS8:
  T6:
  T8:
Jaecoo:
  "5": [J5]
  "7": [J7]
  "8": [J8]
Jaguar:
  E-Pace:
  E-Type:
  F-Pace:
  F-Type:
  I-Pace:
  S-Type:
  X-Type:
  XE:
  XF: [XFR]
  XJ: [XJ6, XJ8, XJL, XJR, XJ12]
  XK: [XK8, XKR]
Jeep:
  Avenger:
  Cherokee:
  Commander:
  Compass:
  Gladiator:
  Grand Cherokee:
  Grand Wagoneer:
  Liberty:
  Meridian:
  Patriot:
  Renegade:
  Wagoneer:
  Wrangler:
Jetour:
  Dashing:
  T2:
  X70:
  X90:
Kia:
  Cadenza:
  Carens:
  Carnival:
  Ceed: [Cee'd, Сид]
  Cerato:
  EV2:
  EV3:
  EV4:
  EV5:
  EV6:
  EV9:
  Forte:
  K4:
  K5:
  K900:
  Magentis:
  Mohave:
  Niro: [e-Niro]
  Opirus:
  Optima:
  Picanto:
  ProCeed: [Pro Cee'd]
  PV5:
  Rio: [Рио]
  Rondo:
  Sedona:
  Seltos:
  Sonet:
  Sorento: [Соренто]
  Soul: [e-Soul]
  Spectra:
  Sportage: [Спортейдж]
  Stinger:
  Stonic:
  Syros:
  Telluride:
  Venga:
  XCeed:
Lada:
  "2101":
  "2104":
  "2105":
  "2106":
  "2107":
  "2108":
  "2109":
  "21099":
  "2110":
  "2111":
  "2112":
  "2113":
  "2114":
  "2115":
  Granta: [Гранта]
  Kalina: [Калина]
  Largus: [Ларгус]
  Niva: [Нива, "2121"]
  Priora: [Приора]
  Samara: [Самара]
  Vesta: [Веста]
  XRAY:
Lamborghini:
  Aventador:
  Diablo:
  Gallardo:
  Huracán:
  Murciélago:
  Revuelto:
  Temerario:
  Urus:
Lancia:
  Delta:
  Lybra:
  Musa:
  Phedra:
  Thema:
  Thesis:
  Voyager:
  Ypsilon:
Land Rover:
  Defender:
  Discovery:
  Discovery Sport:
  Freelander:
  Range Rover:
  Range Rover Evoque: [Evoque]
  Range Rover Sport: [RR Sport]
  Range Rover Velar: [Velar]
Leapmotor:
  B10:
  C10:
  T03:
LEVC:
  TX:
  VN5:
Lexus:
  CT: ["CT ##0", "CT ##0h"]
  ES: ["ES ##0", "ES ##0h"]
  GS: ["GS ##0", "GS ##0h"]
  GX: ["GX ##0", "GX ##0h"]
  IS: ["IS ##0", "IS ##0h", "IS ##0d"]
  LC: ["LC ##0", "LC ##0h"]
  LM: ["LM ##0", "LM ##0h"]
  LS: ["LS ##0", "LS ##0h"]
  LX: ["LX ##0", "LX ##0h"]
  NX: ["NX ##0", "NX ##0h"]
  RC: ["RC ##0", "RC ##0h"]
  RX: ["RX ##0", "RX ##0h"]
  RZ: ["RZ ##0", "RZ ##0h", "RZ ##0e"]
  SC: ["SC ##0", "SC ##0h"]
  TX: ["TX ##0", "TX ##0h"]
  UX: ["UX ##0", "UX ##0h", "UX ##0e"]
  LBX:
  LFA:
Li Auto:
  L6:
  L7:
  L8:
  L9:
  Mega:
Lifan:
  Solano:
  X50:
  X60:
Ligier:
  JS50:
  JS60:
  Myli:
Lincoln:
  Aviator:
  Continental:
  Corsair:
  LS:
  Mark LT:
  MKC:
  MKS:
  MKT:
  MKX:
  MKZ:
  Nautilus:
  Navigator:
  Town Car:
  Zephyr:
Lotus:
  Eletre:
  Elise:
  Emeya:
  Emira:
  Esprit:
  Evora:
  Exige:
Lucid:
  Air:
  Gravity:
Lynk & Co:
  "01":
  "02":
  "08":
Mahindra:
  Alturas G4: [Alturas]
  BE 6:
  Bolero:
  Bolero Neo:
  KUV100:
  Logan:
  Marazzo:
  Marshal:
  NuvoSport:
  Quanto:
  Scorpio:
  Scorpio-N:
  Thar:
  Thar Roxx:
  TUV300:
  Verito:
  XEV 9e:
  XUV 3XO:
  XUV300:
  XUV400:
  XUV500:
  XUV700:
  Xylo:
MAN:
  TGE: [eTGE]
  TGL:
  TGM:
  TGS:
  TGX:
Maruti Suzuki:
  "800":
  A-Star:
  Alto:
  Alto K10:
  Baleno:
  Brezza:
  Celerio:
  Ciaz:
  Dzire: [Swift Dzire]
  Eeco:
  Ertiga:
  Esteem:
  Fronx:
  Grand Vitara:
  Gypsy:
  Ignis:
  Invicto:
  Jimny:
  Omni:
  Ritz:
  S-Cross: [SX4 S-Cross]
  S-Presso:
  Stingray: [Wagon R Stingray]
  Swift:
  SX4:
  Versa:
  Victoris:
  Vitara Brezza:
  Wagon R:
  XL6:
  Zen:
  Zen Estilo: [Estilo]
Maserati:
  "3200 GT":
  Ghibli:
  GranCabrio:
  GranSport:
  GranTurismo:
  Grecale:
  Levante:
  MC20:
  Quattroporte:
Maxus:
  Deliver 7:
  Deliver 9:
  eDeliver 3:
  eDeliver 5:
  eDeliver 7:
  eDeliver 9:
  Euniq 5:
  Euniq 6:
  EV80:
  Mifa 7:
  Mifa 9:
  T60:
  T90:
Mazda:
  "2": [Mazda2]
  "3": [Mazda3]
  "5": [Mazda5]
  "6": [Mazda6]
  "6e": [Mazda6e]
  "323": ["323F"]
  "626":
  BT-50:
  CX-3:
  CX-30:
  CX-5:
  CX-50:
  CX-60:
  CX-7:
  CX-70:
  CX-80:
  CX-9:
  CX-90:
  Demio:
  MPV:
  MX-30:
  MX-5: [Miata]
  Premacy:
  Protegé:
  RX-7:
  RX-8:
  Tribute:
McLaren:
  "12C": [MP4-12C]
  "540C":
  "570GT":
  "570S":
  "600LT":
  "650S":
  "675LT":
  "720S":
  "750S":
  "765LT":
  Artura:
  GT:
  GTS:
  P1:
  Senna:
Mercedes-Benz: &mercedes-benz
  "190": ["190E", "190D"]
  A-Class: [Clase A, Classe A, Klasa A, Clasa A, A-Klasse, A-Klass, A-Класс, "A ##0", "A ##0d",
    "A ##0e", "A ##0 CDI", A 35, A 45]
  B-Class: [Clase B, Classe B, Klasa B, Clasa B, B-Klasse, B-Klass, B-Класс, "B ##0", "B ##0d",
    "B ##0e", "B ##0 CDI"]
  C-Class: [Clase C, Classe C, Klasa C, Clasa C, C-Klasse, C-Klass, C-Класс, "C ##0", "C ##0d",
    "C ##0e", "C ##0 CDI", "C ##0de", "C ##0h", C 32, C 43, C 55, C 63]
  E-Class: [Clase E, Classe E, Klasa E, Clasa E, E-Klasse, E-Klass, E-Класс, "E ##0", "E ##0d",
    "E ##0e", "E ##0 CDI", "E ##0de", "E ##0h", E 43, E 53, E 55, E 63]
  G-Class: [Clase G, Classe G, Klasa G, Clasa G, G-Klasse, G-Klass, G-Класс, "G ##0", "G ##0d",
    "G ##0e", "G ##0 CDI", G 55, G 63, G 65]
  M-Class: [Clase M, Classe M, Klasa M, Clasa M, M-Klasse, M-Klass, M-Класс, ML, Clase ML,
    Classe ML, Klasa ML, "ML ##0", "ML ##0d", "ML ##0e", "ML ##0 CDI", ML 55, ML 63]
  R-Class: [Clase R, Classe R, Klasa R, Clasa R, R-Klasse, R-Klass, R-Класс, "R ##0", "R ##0d",
    "R ##0e", "R ##0 CDI"]
  S-Class: [Clase S, Classe S, Klasa S, Clasa S, S-Klasse, S-Klass, S-Класс, "S ##0", "S ##0d",
    "S ##0e", "S ##0 CDI", "S ##0de", "S ##0h", S 55, S 63, S 65]
  T-Class: [Clase T, Classe T, Klasa T, Clasa T, T-Klasse, T-Klass, T-Класс, "T ##0", "T ##0d",
    "T ##0e", "T ##0 CDI"]
  V-Class: [Clase V, Classe V, Klasa V, Clasa V, V-Klasse, V-Klass, V-Класс, "V ##0", "V ##0d",
    "V ##0e", "V ##0 CDI"]
  X-Class: [Clase X, Classe X, Klasa X, Clasa X, X-Klasse, X-Klass, X-Класс, "X ##0", "X ##0d",
    "X ##0e", "X ##0 CDI"]
  CL: [Clase CL, Classe CL, Klasa CL, "CL ##", "CL ##0", "CL ##0d", "CL ##0e"]
  CLA: [Clase CLA, Classe CLA, Klasa CLA, "CLA ##", "CLA ##0", "CLA ##0d", "CLA ##0e"]
  CLC: [Clase CLC, Classe CLC, Klasa CLC, "CLC ##", "CLC ##0", "CLC ##0d", "CLC ##0e"]
  CLE: [Clase CLE, Classe CLE, Klasa CLE, "CLE ##", "CLE ##0", "CLE ##0d", "CLE ##0e"]
  CLK: [Clase CLK, Classe CLK, Klasa CLK, "CLK ##", "CLK ##0", "CLK ##0d", "CLK ##0e"]
  CLS: [Clase CLS, Classe CLS, Klasa CLS, "CLS ##", "CLS ##0", "CLS ##0d", "CLS ##0e"]
  EQA: [Clase EQA, Classe EQA, Klasa EQA, "EQA ##", "EQA ##0"]
  EQB: [Clase EQB, Classe EQB, Klasa EQB, "EQB ##", "EQB ##0"]
  EQC: [Clase EQC, Classe EQC, Klasa EQC, "EQC ##", "EQC ##0"]
  EQE: [Clase EQE, Classe EQE, Klasa EQE, "EQE ##", "EQE ##0"]
  EQS: [Clase EQS, Classe EQS, Klasa EQS, "EQS ##", "EQS ##0"]
  EQT: [Clase EQT, Classe EQT, Klasa EQT, "EQT ##", "EQT ##0"]
  EQV: [Clase EQV, Classe EQV, Klasa EQV, "EQV ##", "EQV ##0"]
  GL: [Clase GL, Classe GL, Klasa GL, "GL ##", "GL ##0", "GL ##0d", "GL ##0e"]
  GLA: [Clase GLA, Classe GLA, Klasa GLA, "GLA ##", "GLA ##0", "GLA ##0d", "GLA ##0e"]
  GLB: [Clase GLB, Classe GLB, Klasa GLB, "GLB ##", "GLB ##0", "GLB ##0d", "GLB ##0e"]
  GLC: [Clase GLC, Classe GLC, Klasa GLC, "GLC ##", "GLC ##0", "GLC ##0d", "GLC ##0e"]
  GLE: [Clase GLE, Classe GLE, Klasa GLE, "GLE ##", "GLE ##0", "GLE ##0d", "GLE ##0e"]
  GLK: [Clase GLK, Classe GLK, Klasa GLK, "GLK ##", "GLK ##0", "GLK ##0d", "GLK ##0e"]
  GLS: [Clase GLS, Classe GLS, Klasa GLS, "GLS ##", "GLS ##0", "GLS ##0d", "GLS ##0e"]
  SL: [Clase SL, Classe SL, Klasa SL, "SL ##", "SL ##0", "SL ##0d", "SL ##0e"]
  SLC: [Clase SLC, Classe SLC, Klasa SLC, "SLC ##", "SLC ##0", "SLC ##0d", "SLC ##0e"]
  SLK: [Clase SLK, Classe SLK, Klasa SLK, "SLK ##", "SLK ##0", "SLK ##0d", "SLK ##0e"]
  AMG GT: [GT]
  Citan: [eCitan]
  Marco Polo:
  SLR:
  SLS:
  Sprinter: [eSprinter, Спринтер]
  Vaneo:
  Viano:
  Vito: [eVito, Вито]
Mercedes-AMG: *mercedes-benz
Mercury:
  Cougar:
  Grand Marquis:
  Mariner:
  Milan:
  Montego:
  Mountaineer:
  Sable:
MG:
  Astor:
  Comet:
  Cyberster:
  Gloster:
  GS:
  Hector:
  Hector Plus:
  HS: [EHS]
  Marvel R:
  MG3: ["3"]
  MG4: ["4"]
  MG5: ["5"]
  MG6: ["6"]
  MGS5: [S5]
  TF:
  Windsor:
  ZR:
  ZS:
  ZT:
Microcar:
  Dué:
  M.Go:
MINI:
  Aceman:
  Cabrio: [Convertible, Cabriolet, Cooper Cabrio, Cooper S Cabrio, One Cabrio, Cooper Convertible,
    Cooper S Convertible]
  Clubman: [Cooper Clubman, Cooper S Clubman, Cooper D Clubman, One Clubman, Cooper SD Clubman,
    One D Clubman, John Cooper Works Clubman]
  Cooper:
  Countryman: [Cooper Countryman, Cooper S Countryman, Cooper SE Countryman, Cooper D Countryman,
    Cooper SD Countryman, One Countryman, Cooper ALL4 Countryman, Cooper S ALL4 Countryman,
    Cooper SE ALL4 Countryman, Cooper D ALL4 Countryman, Cooper SD ALL4 Countryman,
    One D Countryman, John Cooper Works Countryman]
  One:
  Paceman: [Cooper Paceman, Cooper S Paceman, Cooper D Paceman, Cooper SD Paceman]
Mitsubishi:
  "3000GT":
  ASX:
  Attrage:
  Carisma:
  Colt:
  Delica:
  Eclipse:
  Eclipse Cross:
  Endeavor:
  Galant:
  Grandis:
  i-MiEV:
  L200:
  Lancer: [Лансер]
  Mirage:
  Montero:
  Montero Sport:
  Outlander: [Аутлендер]
  Outlander Sport:
  Pajero: [Паджеро]
  Pajero Pinin:
  Pajero Sport:
  Shogun:
  Shogun Sport:
  Space Runner:
  Space Star:
  Space Wagon:
Morgan:
  Aero 8:
  Plus Four: [Plus 4]
  Plus Six:
  Roadster:
Moskvich:
  "3":
  "6":
NIO:
  EL6:
  EL7:
  EL8:
  ES6:
  ES8:
  ET5:
  ET7:
Nissan:
  "200SX":
  "280ZX":
  "300ZX":
  "350Z":
  "370Z":
  Almera: [Альмера]
  Almera Tino:
  Altima:
  Ariya:
  Armada:
  Cabstar:
  Cube:
  Elgrand:
  Evalia:
  Frontier:
  GT-R:
  Interstar:
  Juke:
  Kicks:
  Leaf:
  Magnite:
  Maxima:
  Micra:
  Murano:
  Navara:
  Note:
  NP300:
  NV200: [e-NV200]
  NV250:
  NV300:
  NV400:
  Pathfinder:
  Patrol:
  Pixo:
  Primastar:
  Primera:
  Pulsar:
  Qashqai: [Кашкай]
  Quest:
  Rogue:
  Rogue Sport:
  Sentra:
  Serena:
  Silvia:
  Skyline:
  Sunny:
  Teana:
  Terrano:
  Tiida:
  Titan:
  Townstar:
  Versa:
  X-Trail:
  Xterra:
Oldsmobile:
  Alero:
  Aurora:
  Bravada:
  Intrigue:
  Silhouette:
Omoda:
  "5": [C5, E5]
  "7":
  "9":
Opel: &opel
  Adam:
  Agila:
  Ampera:
  Ampera-e:
  Antara:
  Astra: [Астра]
  Calibra:
  Cascada:
  Combo:
  Corsa: [Корса]
  Crossland:
  Frontera:
  Grandland:
  Insignia:
  Kadett:
  Karl:
  Meriva:
  Mokka:
  Movano:
  Omega:
  Rocks:
  Signum:
  Speedster:
  Tigra:
  Vectra: [Вектра]
  Viva:
  Vivaro:
  Zafira: [Зафира]
  Zafira Life:
Vauxhall: *opel
Ora:
  "03":
  "07":
  Funky Cat:
Peugeot:
  "1007":
  "106":
  "107":
  "108":
  "2008": [e-2008, SUV 2008, Nuevo 2008, Nuovo 2008, Nouveau 2008]
  "205":
  "206": ["206CC", "206SW"]
  "207": ["207CC", "207SW"]
  "208": [e-208, Nuevo 208, Nuova 208, Nouvelle 208, New 208]
  "3008": [e-3008, SUV 3008, Nuevo 3008, Nuovo 3008, Nouveau 3008]
  "301":
  "306":
  "307": ["307CC", "307SW"]
  "308": [e-308, "308CC", "308SW", Nuevo 308, Nuova 308, Nouvelle 308, New 308]
  "4007":
  "4008":
  "406":
  "407": ["407SW"]
  "408": [e-408]
  "5008": [e-5008, SUV 5008, Nuevo 5008, Nuovo 5008, Nouveau 5008]
  "508": ["508SW"]
  "607":
  "806":
  "807":
  Bipper:
  Boxer: [e-Boxer]
  Expert: [e-Expert]
  iOn:
  Landtrek:
  Partner: [e-Partner]
  RCZ:
  Rifter: [e-Rifter]
  Traveller: [e-Traveller]
Piaggio:
  Porter:
Polestar:
  "1":
  "2":
  "3":
  "4":
  "5":
Pontiac:
  Aztek:
  Bonneville:
  Firebird:
  G5:
  G6:
  G8:
  Grand Am:
  Grand Prix:
  GTO:
  Montana:
  Solstice:
  Sunfire:
  Torrent:
  Vibe:
Porsche:
  "356":
  "718": ["718 Boxster", "718 Cayman"]
  "911": ["991", "992", "993", "996", "997", "964", "930", "991.#", "992.#", "997.#"]
  "918":
  "924":
  "928":
  "944":
  "968":
  Boxster:
  Carrera GT:
  Cayenne:
  Cayman:
  Macan:
  Panamera:
  Taycan:
Proton:
  Gen-2:
  Impian:
  Satria:
  Savvy:
Ram:
  "1500":
  "2500":
  "3500":
  ProMaster:
  ProMaster City:
Renault:
  "19": [R19]
  "4": [R4]
  "5": [R5]
  Alaskan:
  Arkana:
  Austral:
  Avantime:
  Captur:
  Clio:
  Dokker:
  Duster: [Дастер]
  Espace:
  Express:
  Fluence:
  Grand Espace:
  Grand Modus:
  Grand Scénic: [Mégane Grand Scénic]
  Kadjar:
  Kangoo: [Grand Kangoo]
  Kaptur:
  Kiger:
  Koleos:
  Kwid:
  Laguna:
  Latitude:
  Lodgy:
  Logan: [Логан]
  Master:
  Modus:
  Mégane: [Меган]
  Pulse:
  Rafale:
  Sandero: [Сандеро]
  Scala:
  Scénic: [Mégane Scénic]
  Symbioz:
  Symbol:
  Talisman:
  Thalia:
  Trafic:
  Triber:
  Twingo:
  Twizy:
  Vel Satis:
  Wind:
  Zoe:
Rivian:
  R1S:
  R1T:
Rolls-Royce:
  Corniche:
  Cullinan:
  Dawn:
  Ghost:
  Phantom:
  Silver Seraph:
  Silver Shadow:
  Silver Spirit:
  Spectre:
  Wraith:
Rover:
  "25":
  "45":
  "75":
  Streetwise:
Saab:
  "9-3":
  "9-4X":
  "9-5":
  "9-7X":
  "900":
  "9000":
Saturn:
  Astra:
  Aura:
  Ion:
  Outlook:
  Sky:
  Vue:
Scion:
  FR-S:
  iA:
  iM:
  iQ:
  tC:
  xA:
  xB:
  xD:
SEAT:
  Alhambra:
  Altea:
  Arona:
  Arosa:
  Ateca:
  Cordoba:
  Exeo:
  Ibiza:
  Leon:
  Mii:
  Tarraco:
  Toledo:
Seres:
  "3":
  "5":
Škoda:
  Citigo:
  Elroq:
  Enyaq:
  Fabia: [Фабия]
  Felicia:
  Kamiq:
  Karoq:
  Kodiaq: [Кодиак]
  Kushaq:
  Kylaq:
  Laura:
  Octavia: [Октавия]
  Rapid: [Рапид]
  Roomster:
  Scala:
  Slavia:
  Superb: [Суперб]
  Yeti:
Smart:
  Forfour:
  Fortwo:
  Roadster:
  "#1":
  "#3":
  "#5":
SsangYong: &ssangyong
  Actyon:
  Korando:
  Kyron:
  Musso:
  Rexton:
  Rodius:
  Tivoli:
  Torres:
  XLV:
KGM: *ssangyong
Subaru:
  Ascent:
  Baja:
  BRZ:
  Crosstrek: [XV Crosstrek]
  Forester: [Форестер]
  Impreza:
  Justy:
  Legacy:
  Levorg:
  Outback: [Legacy Outback]
  Solterra:
  Trezia:
  Tribeca:
  WRX:
  XV:
Suzuki:
  Across:
  Alto:
  Baleno:
  Celerio:
  Ciaz:
  Dzire: [Swift Dzire]
  e Vitara:
  Ertiga:
  Grand Vitara:
  Ignis:
  Jimny:
  Kizashi:
  Liana:
  S-Cross: [SX4 S-Cross]
  Samurai:
  Splash:
  Swace:
  Swift:
  SX4:
  Vitara:
  Wagon R:
  XL7:
Tata:
  Altroz:
  Aria:
  Bolt:
  Curvv:
  Harrier:
  Hexa:
  Indica:
  Indigo:
  Manza:
  Nano:
  Nexon:
  Punch:
  Safari:
  Sierra:
  Sumo:
  Tiago:
  Tigor:
  Venture:
  Winger:
  Xenon:
  Zest:
Tesla:
  Cybertruck:
  Model 3:
  Model S:
  Model X:
  Model Y:
  Roadster:
Toyota:
  "4Runner":
  Alphard:
  Auris:
  Avalon:
  Avensis: [Авенсис]
  Avensis Verso:
  Aygo:
  Aygo X:
  bZ4X:
  C-HR:
  Camry: [Камри]
  Celica:
  Corolla: [Королла]
  Corolla Cross:
  Corolla Verso:
  Crown:
  Etios:
  FJ Cruiser:
  Fortuner:
  Glanza:
  GR86:
  Grand Highlander:
  GT86:
  Hiace:
  Highlander:
  Hilux:
  Hyryder: [Urban Cruiser Hyryder]
  Innova:
  Innova Crysta:
  Innova Hycross:
  iQ:
  Land Cruiser: [Ленд Крузер]
  Land Cruiser Prado: [Prado, Прадо, Land Cruiser 120 Prado, Land Cruiser 150 Prado,
    Ленд Крузер Прадо]
  Matrix:
  Mirai:
  MR2:
  Previa:
  Prius:
  Prius c:
  Prius v:
  Proace:
  Proace City:
  Proace Max:
  Qualis:
  RAV4: [РАВ4]
  Rumion:
  Sequoia:
  Sienna:
  Solara: [Camry Solara]
  Starlet:
  Supra:
  Tacoma:
  Taisor: [Urban Cruiser Taisor]
  Tundra:
  Urban Cruiser:
  Vellfire:
  Venza:
  Verso:
  Verso-S:
  Yaris:
  Yaris Cross:
  Yaris Verso:
UAZ:
  Hunter: [Хантер]
  Patriot: [Патриот]
VinFast:
  VF 3:
  VF 5:
  VF 6:
  VF 7:
  VF 8:
  VF 9:
Volkswagen:
  Amarok:
  Ameo:
  Arteon:
  Atlas:
  Atlas Cross Sport:
  Beetle: [Maggiolino, Coccinelle, Käfer, Kever]
  Bora:
  Caddy:
  California:
  Caravelle: ["T# Caravelle", T6.1 Caravelle]
  CC: [Passat CC]
  Crafter: [e-Crafter]
  Eos:
  Fox:
  Golf: [e-Golf, Гольф]
  Golf Plus:
  Golf Sportsvan: [Sportsvan, Golf SV]
  Grand California:
  ID. Buzz:
  ID.3:
  ID.4:
  ID.5:
  ID.6:
  ID.7:
  Jetta: [Джетта]
  LT:
  Lupo:
  Multivan: ["T# Multivan", T6.1 Multivan]
  Passat: [Пассат]
  Phaeton:
  Polo: [Поло]
  Routan:
  Scirocco:
  Sharan:
  T-Cross:
  T-Roc:
  Taigo:
  Taigun:
  Taos:
  Tayron:
  Teramont:
  Tiguan: [Тигуан]
  Touareg: [Туарег]
  Touran:
  Transporter: [T4, T5, T6, T6.1]
  up!: [e-up!]
  Vento:
  Virtus:
Volvo:
  "240":
  "740":
  "850":
  "940":
  C30:
  C40:
  C70:
  EC40:
  EM90:
  ES90:
  EX30:
  EX40:
  EX60:
  EX90:
  S40:
  S60:
  S70:
  S80:
  S90:
  V40:
  V50:
  V60:
  V70:
  V90:
  XC40:
  XC60:
  XC70:
  XC90:
Voyah:
  Courage:
  Dream:
  Free:
  Passion:
XPeng:
  G3:
  G6:
  G9:
  P5:
  P7:
  X9:
ZAZ:
  Lanos: [Ланос]
  Sens: [Сенс]
  Vida:
Zeekr:
  "001":
  "007":
  "009":
  "7X":
  X:
