"""Toy domains that a tiny encoder learns in seconds."""

import random

from oonp.ontology import parse_ontology
from tests.support import make_graph

PEOPLE = ["ada", "ben", "cleo", "dev", "eli", "fay"]
FIRMS = ["acme", "globex", "initech"]
STREETS = ["elm", "oak", "pine"]
GOODS = ["bolts", "nails", "rope"]
ROOMS = ["garden", "office", "kitchen"]
_OTHER_WORDS = (
    "at bought rented from for on kg urgently lives street and is married to went took dropped the signed may"
)
WORDS = [*PEOPLE, *FIRMS, *STREETS, *GOODS, *ROOMS, *_OTHER_WORDS.split()]

SETTINGS = {
    "min_batches": 1,
    "width": 48,
    "max_span": 6,
    "learning_rate": 4e-3,
    "encoder_learning_rate": 2e-3,
    "masking": 0,
    "dropout": 0.05,
}
"""Recipe settings that suit the `tiny_encoder` fixture."""

SHOP = """
name: shop
classes:
  Party:
    abstract: true
    identity: name
    must_be_linked: true
    properties:
      name: {type: text, cardinality: one, derive: first_mention}
  Person:
    extends: Party
    properties:
      age: {type: integer}
      home: {type: Address}
    links:
      spouse: {to: Person, cardinality: optional, symmetric: true}
  Firm: {extends: Party}
  Address:
    implicit: true
    properties:
      street: {type: text, cardinality: one}
  Deal:
    implicit: true
    properties:
      kind: {type: category, cardinality: one, values: [sale, lease]}
      urgent: {type: boolean, cardinality: one}
      goods: {type: text, cardinality: many}
      weight: {type: number}
      price: {type: money}
      day: {type: date}
    links:
      buyer: {to: Party, cardinality: optional, when: {kind: sale}}
      tenant: {to: Party, cardinality: optional, when: {kind: lease}}
      supplier: {to: Party, cardinality: one}
    exclusive: [[buyer, tenant, supplier]]
"""


def _generate_shop_graph(generator, graph_id):
    (person, spouse), firm, street = generator.sample(PEOPLE, 2), generator.choice(FIRMS), generator.choice(STREETS)
    goods, sale, urgent = (
        generator.sample(GOODS, generator.randint(1, 2)),
        generator.random() < 0.5,
        generator.random() < 0.5,
    )
    age, weight, price = str(generator.randint(70, 79)), f"{generator.randint(1, 4)}.5", f"${generator.randint(1, 4)}00"
    day = f"may {generator.randint(1, 4)}, 2024"
    text = (
        f"{person}, {age}, {'urgently ' * urgent}{'bought' if sale else 'rented'} {weight} kg {' and '.join(goods)}"
        f" from {firm} for {price} on {day}. "
    )
    deal = {"kind": "sale" if sale else "lease", "urgent": urgent, "goods": [{"quote": word} for word in goods]}
    deal |= {"weight": {"quote": weight}, "price": {"quote": price}, "day": {"quote": day}}
    objects = {
        "p": ("Person", [person, (person, 1)], {"name": {"quote": person}, "age": {"quote": age}}),
        "f": ("Firm", [firm], {"name": {"quote": firm}}),
        "d": ("Deal", [], deal),
    }
    links = [f"d {'buyer' if sale else 'tenant'} p", "d supplier f"]
    if generator.random() < 0.5:
        text += f"{person} lives at {street} street."
        objects["a"] = ("Address", [], {"street": {"quote": street}})
        links.append("p home a")
    else:
        text += f"{person} is married to {spouse}."
        objects["s"] = ("Person", [spouse], {"name": {"quote": spouse}})
        links.append("p spouse s")
    return make_graph(text, objects, links, graph_id)


def generate_shop_graphs(count, seed):
    generator = random.Random(seed)
    return [_generate_shop_graph(generator, f"{seed}-{index}") for index in range(count)]


def create_trainer(encoder, graphs, ontology=SHOP, worker_count=0, **settings):
    """Return a `Trainer` for `graphs` under the YAML `ontology`. `settings` override `SETTINGS`."""
    import torch

    from oonp.training.corpus import Corpus
    from oonp.training.recipe import Recipe
    from oonp.training.trainer import Trainer

    recipe = Recipe(ontology="unused", train="unused", encoder=str(encoder), **SETTINGS | settings)
    return Trainer(recipe, Corpus(parse_ontology(ontology), graphs, []), torch.device("cpu"), worker_count)
