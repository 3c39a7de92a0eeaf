import ast
import json
import random
from itertools import product

import pytest

from oonp import load_ontology
from oonp.ontology.grammar import format_asdl
from oonp.reproduce.asn import cards, logic
from oonp.reproduce.asn.derivation import TreeBuilder
from oonp.reproduce.asn.grammar import Grammar, Node, Symbol, get_symbol
from oonp.reproduce.asn.recombination import recombine_examples
from tests.support import ROOT

PROGRAM = """class Fog(Spell):
    def use(self, player, *others, power=-1):
        for target in [each for each in others if each.alive is not None]:
            target.health += {'small': 1, 'large': 2}[player.size]"""


def write_questions(path, pairs):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{question}\t{form}\n" for question, form in pairs))


def test_a_trained_parser_copies_unseen_names(cli, tmp_path):
    def iter_pairs(names):
        for name, (noun, relation) in product(names, product(("lake", "town"), ("near", "in"))):
            yield f"which {noun} is {relation} {name}", f"lambda $0 e ( and ( {noun} $0 ) ( {relation} $0 {name} ) )"

    names = [f"{letter}{digit}" for letter in "abcd" for digit in range(6)]
    write_questions(tmp_path / "geo" / "train.txt", iter_pairs(names))
    write_questions(tmp_path / "geo" / "test.txt", iter_pairs(["x0", "y1", "z2"]))
    cli("reproduce", "asn", "--quick", "--data", tmp_path, "--corpus", "geo", "-o", "asn.json")
    assert json.loads((tmp_path / "asn.json").read_text()) == {"geo": 1.0}


def test_python_is_learned_with_a_cards_name_and_numbers(cli, tmp_path):
    generator = random.Random(0)
    (tmp_path / "hearthstone").mkdir()
    for split, count in (("train", 100), ("dev", 10), ("test", 10)):
        samples = [("".join(generator.sample("abcdefgh", 5)), generator.randrange(9)) for _ in range(count)]
        descriptions = (f"Old {name} NAME_END {cost} COST_END Draw a card.\n" for name, cost in samples)
        programs = (f"class Old{name.title()}(Card):§    cost = {cost}§\n" for name, cost in samples)
        (tmp_path / "hearthstone" / f"{split}_hs.in").write_text("".join(descriptions))
        (tmp_path / "hearthstone" / f"{split}_hs.out").write_text("".join(programs), encoding="utf-8")
    result = cli("reproduce", "asn", "--quick", "--data", tmp_path, "--corpus", "hearthstone", "-o", "asn.json")
    assert json.loads((tmp_path / "asn.json").read_text()) == {"hearthstone": 1.0}
    assert "BLEU: 100.0%" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "pass --data"), (["--data", ".", "--corpus", "goe"], "'geo'"), (["--data", "."], "train.txt:2: expected")],
)
def test_corpus_errors_are_reported_before_training(cli, tmp_path, options, message):
    write_questions(tmp_path / "geo" / "train.txt", [("fine", "size s0"), ("cut short", "size ( capital s0")])
    assert message in cli("reproduce", "asn", *options).err


def test_only_the_order_within_and_and_or_is_ignored():
    def are_equivalent(first, second, parse=logic.parse_lambda):
        return logic.sort_operands(parse(first)) == logic.sort_operands(parse(second))

    assert are_equivalent("count $0 ( and ( a $0 ) ( or x y ) )", "( count $0 ( and ( or y x ) ( a $0 ) ) )")
    assert not are_equivalent("near x y", "near y x")
    assert not are_equivalent("and x y", "or x y")
    assert are_equivalent(r"a ( X ) , \+ b ( X , y )", r"\+ b ( X , y ) , a ( X )", logic.parse_prolog)
    assert not are_equivalent("a , b ; c", "a , ( b ; c )", logic.parse_prolog)


def test_recombination_replaces_an_entity_with_a_description(tmp_path):
    outer = ("river in s0", "lambda $0 e ( and ( river:t $0 ) ( loc:t $0 s0 ) )")
    nested = ("what is the largest state", "argmax $0 ( state:t $0 ) ( size:i $0 )")
    write_questions(tmp_path / "two.txt", [outer, nested])
    ((words, tree),) = recombine_examples(
        logic.read_examples(tmp_path / "two.txt", logic.parse_lambda), random.Random(0)
    )
    assert " ".join(word.text for word in words) == "river in the largest state"
    assert tree == logic.parse_lambda(outer[1].replace("s0", f"( {nested[1].replace('$0', '$1')} )"))


def test_a_program_round_trips_through_its_derivation():
    tree = cards.parse_python(PROGRAM)
    tree_builder = TreeBuilder(cards.GRAMMAR, [tree])
    *_, (frame, value) = tree_builder.iter_choices(tree)
    rebuilt = tree_builder.advance(frame, value and get_symbol(frame.field, value))
    assert cards.unparse_python(rebuilt) == ast.unparse(ast.parse(PROGRAM))


@pytest.mark.parametrize("seed", range(20))
def test_any_choices_give_a_tree_of_the_grammar(seed):
    grammar, generator = (
        Grammar(format_asdl(load_ontology(ROOT / "ontologies" / "police_report.yaml"))),
        random.Random(seed),
    )
    tree_builder = TreeBuilder(grammar, [])
    state = tree_builder.start
    while not isinstance(state, Node):
        field = state.field
        names = [constructor.name for constructor in grammar.types.get(field.type, [])] or ["anything"]
        ends_field = field.cardinality != "one" and generator.random() < 0.3
        state = tree_builder.advance(state, None if ends_field else Symbol(field.type, generator.choice(names)))
    assert state.constructor.name == "Document"
    for field, values in state.walk():
        assert len(values) in {"one": [1], "optional": [0, 1], "many": range(99)}[field.cardinality]
        for value in values:
            assert (
                value.constructor in grammar.types[field.type] if field.type in grammar.types else value == "anything"
            )
