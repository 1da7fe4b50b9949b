# Car makes as they spell themselves. Case, accents and punctuation need no terms of their own.
Abarth:
Acura:
Aiways:
Aixam:
Alfa Romeo: [Alfa, Альфа Ромео]
Alpina: [BMW Alpina]
Alpine:
Aston Martin:
Audi: [Ауди, Ауді]
BAIC:
Bentley:
BMW: [БМВ]
Bugatti:
Buick:
BYD:
Cadillac: [Кадиллак]
Caterham:
Changan: [Чанган]
Chery: [Чери]
Chevrolet: [Chevy, Шевроле]
Chrysler: [Крайслер]
Citroën: [Ситроен]
Cupra:
Dacia: [Дачия]
Daewoo: [Дэу]
DAF:
Daihatsu:
Datsun:
DFSK:
Dodge: [Додж]
Dongfeng:
Donkervoort:
DS: [DS Automobiles]
Ebro:
Exeed:
Ferrari:
Fiat: [Фиат]
Fisker:
Force Motors:
Ford: [Форд]
GAZ: [ГАЗ]
Geely: [Джили]
Genesis:
GMC:
GWM: [Great Wall, Great Wall Motors]
Haval: [Хавал, Хавейл]
Hindustan Motors:
Honda: [Хонда]
Hongqi:
Hummer:
Hyundai: [Хендай, Хёндэ, Хундай, Хюндай]
Ineos:
Infiniti: [Инфинити]
Isuzu:
Iveco:
JAC:
Jaecoo:
Jaguar: [Ягуар]
Jeep: [Джип]
Jetour:
KGM: [KG Mobility]
Kia: [Киа]
Lada: [VAZ, ВАЗ, Лада]
Lamborghini:
Lancia:
Land Rover: [Range Rover, Ленд Ровер]
Leapmotor:
LEVC:
Lexus: [Лексус]
Li Auto: [Lixiang]
Lifan: [Лифан]
Ligier:
Lincoln:
Lotus:
Lucid:
Lynk & Co: [Lynk and Co, Lynk en Co]
Mahindra:
MAN:
Maruti Suzuki: [Maruti]
Maserati:
Maxus:
Mazda: [Мазда]
McLaren:
Mercedes-AMG:
Mercedes-Benz: [Mercedes, Мерседес, Мерседес-Бенц]
Mercury:
MG: [MG Motor, MG Motor UK]
Microcar:
MINI:
Mitsubishi: [Мицубиси, Митсубиси]
Morgan:
Moskvich: [Москвич]
NIO:
Nissan: [Ниссан]
Oldsmobile:
Omoda:
Opel: [Опель]
Ora:
Peugeot: [Пежо]
Piaggio:
Polestar:
Pontiac:
Porsche: [Порше]
Proton:
Ram:
Renault: [Рено]
Rivian:
Rolls-Royce:
Rover:
Saab: [Сааб]
Saturn:
Scion:
SEAT: [Сеат]
Seres:
Škoda: [Шкода]
Smart:
SsangYong:
Subaru: [Субару]
Suzuki: [Сузуки]
Tata: [Tata Motors]
Tesla: [Тесла]
Toyota: [Тойота]
UAZ: [УАЗ]
Vauxhall:
VinFast:
Volkswagen: [VW, Фольксваген]
Volvo: [Вольво]
Voyah:
XPeng:
ZAZ: [ЗАЗ]
Zeekr:
