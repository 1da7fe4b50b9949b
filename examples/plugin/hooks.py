import re

POWER = re.compile(r"\b\d+ ?(?:pk|hp|kW)\b", re.IGNORECASE)
DRIVE = re.compile(r"\b(?:AWD|4WD|RWD|FWD|xDrive|quattro)\b", re.IGNORECASE)


def split_variant(variant):
    """`GT-Line 325 pk AWD` fills three fields. Each is then read by its own type."""
    power, drive = POWER.search(variant), DRIVE.search(variant)
    trim = DRIVE.sub("", POWER.sub("", variant))
    return {"trim": trim, "power_kw": power and power[0], "drive": drive and drive[0]}
