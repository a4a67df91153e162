"""Writes the synthetic shop that docs/tutorial.md uses: python3 examples/make_shop.py examples/shop"""

import csv
import itertools
import json
import random
import sys
from pathlib import Path

Record = dict[str, str]
Exchange = tuple[str, str]

SEED = 1
DIALOGUES = 500
KINDS = ["kettle", "lamp", "teapot", "blanket", "stool", "clock", "basket", "vase", "mirror", "rug"]
COLOURS = ["red", "blue", "green", "white", "black", "yellow"]
COLOURS_NOT_SOLD = ["purple", "pink", "orange", "brown", "grey", "silver", "golden", "beige", "teal", "violet"]
NAME_STARTS = ["Bel", "Cor", "Dun", "Fen", "Hal", "Lum", "Mar", "Nor", "Tav", "Wil"]
NAME_ENDS = ["ara", "bry", "dle", "ino", "ven", "wick"]
MAKERS = {
    "Ashgrove": "Port Ember",
    "Brackwater": "Tollmere",
    "Cindervale": "Upper Sedge",
    "Dovetree": "Harrowfen",
    "Elmstitch": "Saltcombe Cross",
    "Foxmantle": "Wrenhollow",
}
NOT_SOLD = """sofa piano bicycle hammock ladder toaster pillow candle wardrobe tent drum telescope printer saucepan
curtain doormat kite radio hammer bookcase fridge guitar helmet jigsaw mattress scarf shovel trolley wallet whisk"""

# In a question, {it} names or describes the product, or is "it" once the product is known.
ABOUT_PRODUCTS = {
    "The {name} costs {price} euros.": [
        "How much is {it}?",
        "What does {it} cost?",
        "How much does {it} cost?",
        "What is the price of {it}?",
        "What's the price of {it}?",
        "Can you tell me the price of {it}?",
    ],
    "The order code for the {name} is {code}.": [
        "What is the order code for {it}?",
        "Which code do I need to order {it}?",
        "What code does {it} have?",
        "How do I order {it}?",
    ],
    "We have {stock} of the {name} in stock.": [
        "Is {it} in stock?",
        "How many of {it} are left?",
        "Do you have {it} in stock?",
        "Is {it} available?",
    ],
    "The {name} is made by {maker}.": ["Who makes {it}?", "Who is {it} made by?", "Which workshop makes {it}?"],
    "The {name} is a {colour} {kind}.": ["What colour is {it}?", "Tell me about {it}.", "What is {it}?"],
}
ABOUT_MAKERS = {
    "{maker} is based in {town}.": ["Where is {maker} based?", "Which town is {maker} in?", "Where are they based?"],
    "{maker} was founded in {year}.": ["When was {maker} founded?", "How old is {maker}?", "When did they start?"],
}
SEARCHES = [
    "Do you have a {}?",
    "I am looking for a {}.",
    "I need a {}.",
    "Do you sell a {}?",
    "I'd like a {}, please.",
]
FOUND = "Yes, the {name} is a {colour} {kind}."
GREETINGS = ["Hello", "Hello!", "Hi", "Hi there.", "Good morning."]
FAREWELLS = ["Thanks!", "Thank you.", "That is all, thanks.", "Great, goodbye.", "Bye"]


def invent_products(draw: random.Random) -> list[Record]:
    names = [start + end for start, end in itertools.product(NAME_STARTS, NAME_ENDS)]
    draw.shuffle(names)
    codes = draw.sample(range(100, 1000), len(names))
    return [
        {
            "name": name,
            "kind": kind,
            "colour": colour,
            "price": f"{draw.randrange(9, 120)}.{draw.choice(['00', '50', '90'])}",
            "code": f"{code:05}",
            "stock": str(draw.randrange(2, 60)),
            "maker": draw.choice(list(MAKERS)),
        }
        for name, code, (kind, colour) in zip(names, codes, itertools.product(KINDS, COLOURS), strict=True)
    ]


def ask(draw: random.Random, questions: list[str], answer: str, facts: Record) -> Exchange:
    return draw.choice(questions).format(**facts), answer.format(**facts)


def ask_in_vain(draw: random.Random) -> str:
    strange_name = "".join(draw.choice("bdgklprstz") + draw.choice("aeiou") for _ in range(3)).title()
    thing = draw.choice(
        [draw.choice(NOT_SOLD.split()), f"{draw.choice(COLOURS_NOT_SOLD)} {draw.choice(KINDS)}", strange_name]
    )
    if draw.random() < 0.5:
        return draw.choice(SEARCHES).format(thing)
    return draw.choice(draw.choice(list(ABOUT_PRODUCTS.values()))).format(it=f"the {thing}")


def talk_about(draw: random.Random, product: Record, maker: Record) -> list[Exchange]:
    exchanges = []
    opening = draw.random()
    if opening < 0.15:
        search = draw.choice(SEARCHES).format("{kind}")
        exchanges.append(ask(draw, [search], "Which colour of {kind} would you like?", product))
        exchanges.append(ask(draw, ["A {colour} one.", "In {colour}, please.", "{colour}"], FOUND, product))
    elif opening < 0.45:
        exchanges.append(ask(draw, [draw.choice(SEARCHES).format("{colour} {kind}")], FOUND, product))
    for answer in draw.sample(list(ABOUT_PRODUCTS), draw.randint(1, 3)):
        mention = draw.choice(["the {name}"] * 4 + ["the {colour} {kind}"]).format(**product)
        it = "it" if exchanges and draw.random() < 0.75 else mention
        exchanges.append(ask(draw, ABOUT_PRODUCTS[answer], answer, product | {"it": it}))
        if "{maker}" in answer and draw.random() < 0.7:
            more = draw.choice(list(ABOUT_MAKERS))
            exchanges.append(ask(draw, ABOUT_MAKERS[more], more, maker))
    return exchanges


def invent_dialogue(draw: random.Random, products: list[Record], makers: dict[str, Record]) -> list[Record]:
    topics = [
        talk_about(draw, product, makers[product["maker"]])
        for product in draw.choices(products, k=draw.choice([1, 1, 2, 2, 3]))
    ]
    if draw.random() < 0.35:
        topics.insert(draw.randint(0, len(topics)), [(ask_in_vain(draw), "Sorry, we do not sell that.")])
    if draw.random() < 0.2:
        topics.insert(0, [(draw.choice(GREETINGS), "Hello! How can I help?")])
    if draw.random() < 0.3:
        topics.append([(draw.choice(FAREWELLS), "You are welcome. Goodbye!")])
    return [
        {"role": role, "content": content}
        for question, answer in itertools.chain(*topics)
        # Some people type in lower case.
        for role, content in [("user", question.lower() if draw.random() < 0.15 else question), ("assistant", answer)]
    ]


def write_shop(folder: Path) -> None:
    draw = random.Random(SEED)
    products = invent_products(draw)
    makers = {
        name: {"maker": name, "town": town, "year": str(draw.randrange(1890, 2015))} for name, town in MAKERS.items()
    }

    (folder / "makers").mkdir(parents=True, exist_ok=True)
    for name, maker in makers.items():
        text = "# {maker}\n\n{maker} is a small workshop based in {town}. It was founded in {year}.\n"
        (folder / f"makers/{name}.md").write_text(text.format(**maker))
    with (folder / "products.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(products[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(products)
    with (folder / "chats.jsonl").open("w") as file:
        for _ in range(DIALOGUES):
            print(json.dumps({"messages": invent_dialogue(draw, products, makers)}, separators=(",", ":")), file=file)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_shop(Path(sys.argv[1]))
