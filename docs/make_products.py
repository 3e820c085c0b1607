"""Write the tutorial's catalogue: `python docs/make_products.py ROWS SEED > products.csv`.

The products are made up. About four descriptions in ten hold a sales claim that no column backs.
With `--bare` at the end, there are no descriptions.
"""

import csv
import io
import random
import sys

BRANDS = ["McAllen", "Öberg", "Northway", "duVal", "Kestrel", "O'Hara", "Lumo", "Brandt & Co"]
CATEGORIES = ["lamp", "chair", "desk", "shelf", "stool", "mirror", "bench", "cabinet", "table"]
MATERIALS = ["oak", "steel", "bamboo", "walnut", "aluminium", "pine", "brass", "recycled plastic"]
COLOURS = ["black", "white", "grey", "dark green", "red", "navy blue", "yellow", "cream"]
COUNTRIES = ["Denmark", "Portugal", "Vietnam", "Poland", "Mexico", "Italy", "India"]
SYLLABLES = ["al", "bo", "ca", "den", "fi", "go", "ha", "ki", "lo", "mar", "no", "ra", "su", "vi"]
PRAISE = [
    "stunning", "luxurious", "timeless", "premium", "gorgeous", "superb", "legendary", "flawless",
    "best-selling", "remarkable", "brilliant", "world-class",
]  # fmt: skip
SLOGANS = [
    "Customers love it.",
    "Nothing else comes close.",
    "Top designers recommend it.",
    "You will never need another.",
]


def product(number: int, rng: random.Random) -> dict[str, str]:
    model = "".join(rng.choices(SYLLABLES, k=3)).title()
    row = {
        "id": f"{number:05d}",
        "name": f"{model} {rng.randint(10, 990)}",
        "brand": rng.choice(BRANDS),
        "category": rng.choice(CATEGORIES),
        "material": rng.choice(MATERIALS),
        "colour": rng.choice(COLOURS),
        "weight": f"{rng.randint(5, 400) / 10} kg" if rng.random() < 0.7 else "",
        "made_in": rng.choice(COUNTRIES) if rng.random() < 0.6 else "",
        "price": f"£{rng.randint(900, 150_000) / 100:,.2f}" if rng.random() < 0.8 else "",
    }
    praise = f"{rng.choice(PRAISE)} " if rng.random() < 0.25 else ""
    weight = f" and weighs {row['weight']}" if row["weight"] else ""
    sentences = [
        f"The {row['name']} is a {praise}{row['colour']} {row['category']} by {row['brand']}.",
        f"It is made of {row['material']}{weight}.",
    ]
    if row["made_in"] and row["price"]:
        sentences.append(f"Built in {row['made_in']}, it costs {row['price']}.")
    elif row["made_in"]:
        sentences.append(f"It is built in {row['made_in']}.")
    elif row["price"]:
        sentences.append(f"It costs {row['price']}.")
    if rng.random() < 0.2:
        sentences.append(rng.choice(SLOGANS))
    return row | {"description": " ".join(sentences)}


def main() -> None:
    count, seed = map(int, sys.argv[1:3])
    rng = random.Random(seed)
    rows = [product(10_000 * (seed - 1) + i + 1, rng) for i in range(count)]
    out = io.StringIO()
    columns = [name for name in rows[0] if name != "description" or "--bare" not in sys.argv]
    writer = csv.DictWriter(out, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    sys.stdout.buffer.write(out.getvalue().encode())


if __name__ == "__main__":
    main()
