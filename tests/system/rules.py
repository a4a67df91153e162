"""Synthetic dialogues whose answers follow by rule from linked tables. Each draws its names anew."""

from synthetic import name

AREAS = ["north", "south", "east", "west"]


def tables_of(draw):
    sights = [{"name": name(draw), "ticket": ticket} for ticket in draw.sample(range(2, 40), 4)]
    inns = [
        {
            "name": f"{name(draw)} {name(draw)}",
            "area": draw.choice(AREAS),
            "price": price,
            "stars": draw.randint(1, 5),
            "phone": f"0{draw.randrange(10**6, 10**7)}" if draw.random() < 0.75 else None,
            "dishes": [name(draw) for _ in range(draw.randint(1, 4))],
            "nearest": draw.choice(sights)["name"],
        }
        for price in draw.sample(range(50, 900), draw.randint(3, 7))
    ]
    return inns, sights


def find_inn(draw, inns):
    """A question, its answer, and the inn that they settle on."""
    inn = draw.choice(inns)
    area = inn["area"]
    by_price = sorted(inns, key=lambda row: row["price"])
    cheapest = next(row for row in by_price if row["area"] == area)
    limit = draw.randint(by_price[0]["price"] + 1, by_price[1]["price"])
    return draw.choice(
        [
            (f"Where is {inn['name']}?", f"{inn['name']} is in the {area}.", inn),
            (f"Who serves {draw.choice(inn['dishes'])}?", f"Try {inn['name']}.", inn),
            (f"Which is cheapest in the {area}?", f"{cheapest['name']}, at {cheapest['price']}.", cheapest),
            ("Which is the dearest?", f"The dearest is {by_price[-1]['name']}.", by_price[-1]),
            (f"Is there one under {limit}?", f"Only {by_price[0]['name']}.", by_price[0]),
        ]
    )


def follow_up(draw, inn, inns, sights):
    neighbours = sum(other["area"] == inn["area"] for other in inns)
    ticket = next(sight["ticket"] for sight in sights if sight["name"] == inn["nearest"])
    area = draw.choice([inn["area"], draw.choice(AREAS)])
    return draw.choice(
        [
            (f"How many are in the {inn['area']}?", f"There are {neighbours}."),
            ("What does it cost?", f"It costs {inn['price']}."),
            ("Can I call them?", f"Call {inn['phone']}." if inn["phone"] else "They have no phone."),
            ("What is on the menu?", f"They serve {', '.join(inn['dishes'])}."),
            ("How much is the sight beside it?", f"A ticket for {inn['nearest']} is {ticket}."),
            (f"Is it in the {area}?", "Yes." if area == inn["area"] else f"No, in the {inn['area']}."),
        ]
    )


def rule_dialogue(draw, identifier):
    inns, sights = tables_of(draw)
    texts = []
    for _ in range(2):
        question, answer, inn = find_inn(draw, inns)
        texts += [question, answer, *follow_up(draw, inn, inns, sights)]
    return {
        "id": identifier,
        "turns": [{"speaker": ("user", "system")[n % 2], "text": text} for n, text in enumerate(texts)],
        "knowledge": {"tables": {"inns": inns, "sights": sights}},
    }
