"""DuckDB: hand-written SQL that knows every format and checks nothing, or a plain copy.

python benchmarks/sql.py clean|copy INPUT.jsonl OUTPUT.jsonl
"""

import json
import sys

import duckdb
from offers import DATE_FIELDS, FUELS, GEARS, STYLES


def cases(column, terms):
    return f"CASE {column} " + " ".join(f"WHEN '{a}' THEN '{b}'" for a, b in terms.items()) + " END"


def moment(column):
    count = f"split_part({column}, ' ', 1)::INT"
    month = f"list_position({STYLES[0].months.split()}, split_part({column}, ' ', 2))"
    year = f"split_part({column}, ' ', 3)::INT"
    return f"""CASE
        WHEN {column} LIKE '%minuten%' THEN TIMESTAMP '2026-08-01 14:00' - to_minutes({count})
        WHEN {column} LIKE '%uur%' THEN TIMESTAMP '2026-08-01 14:00' - to_hours({count})
        WHEN {column} LIKE '%dagen%' THEN TIMESTAMP '2026-08-01 14:00' - to_days({count})
        WHEN {column} LIKE '%-%' THEN strptime({column}, '%d-%m-%Y %H:%M')
        ELSE make_date({year}, {month}, {count}) + right({column}, 5)::TIME
    END AT TIME ZONE 'Europe/Amsterdam' AS {column}"""


def main(mode, source, target):
    with open(source) as file:  # noqa: PTH123
        keys = list(json.loads(file.readline()))
    mojibake = {"Ã©": "é", "Ã«": "ë", "Ã¨": "è", "Å\xa0": "Š"}
    title = "title"
    for wrong, right in mojibake.items():
        title = f"replace({title}, '{wrong}', '{right}')"
    columns = f"""id, {title} AS title, trim(make, ' \n') AS make, model,
        try_cast(replace(regexp_replace(price, '[^0-9,]', '', 'g'), ',', '.') AS DECIMAL(9, 2))
            AS price,
        split_part(duration, ' ', 1)::INT * if(duration LIKE '%jaar', 12, 1) AS duration,
        replace(split_part(mileage, ' ', 1), '.', '')::INT AS mileage,
        {cases("fuel", FUELS)} AS fuel, {cases("transmission", GEARS)} AS transmission, url,
        in_stock = 'Op voorraad' AS in_stock,
        {", ".join(moment(name) for name in DATE_FIELDS if name in keys)}"""
    table = f"read_json($source, format = 'nd', columns = {dict.fromkeys(keys, 'VARCHAR')})"
    duckdb.execute("SET TimeZone = 'UTC'")
    query = (
        f"COPY (SELECT {columns if mode == 'clean' else '*'} FROM {table}) TO $target (FORMAT json)"
    )
    duckdb.execute(query, {"source": source, "target": target})


if __name__ == "__main__":
    main(*sys.argv[1:])
