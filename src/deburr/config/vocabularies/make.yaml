# Car makes as they spell themselves. Case, accents and punctuation need no terms of their own.
Abarth:
Aiways:
Alfa Romeo: [Alfa]
Alpina:
Alpine:
Aston Martin:
Audi:
BAIC:
Bentley:
BMW:
BYD:
Cadillac:
Chevrolet: [Chevy]
Chrysler:
Citroën:
Cupra:
Dacia:
DAF:
Daihatsu:
DFSK:
Dodge:
DS: [DS Automobiles]
Ferrari:
Fiat:
Ford:
Genesis:
GMC:
GWM: [Great Wall, Great Wall Motors]
Honda:
Hyundai:
Ineos:
Infiniti:
Isuzu:
Iveco:
JAC:
Jaguar:
Jeep:
KGM:
Kia:
Lamborghini:
Lancia:
Land Rover:
Leapmotor:
LEVC:
Lexus:
Lotus:
Lynk & Co: [Lynk and Co, Lynk en Co]
MAN:
Maserati:
Maxus:
Mazda:
McLaren:
Mercedes-Benz: [Mercedes]
Mercedes-AMG:
MG: [MG Motor, MG Motor UK]
MINI:
Mitsubishi:
NIO:
Nissan:
Opel:
Ora:
Peugeot:
Polestar:
Porsche:
Ram:
Renault:
Rolls-Royce:
Saab:
SEAT:
Škoda:
Smart:
SsangYong:
Subaru:
Suzuki:
Tesla:
Toyota:
Vauxhall:
VinFast:
Volkswagen: [VW]
Volvo:
XPeng:
Zeekr:
