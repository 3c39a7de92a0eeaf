from oonp.io.graphs import write_graphs
from oonp.training.corpus import Corpus
from oonp.training.recipe import Recipe
from tests.toy import SHOP, generate_shop_graphs


def test_the_dev_split_is_seeded_and_keeps_copies_of_a_text_together(tmp_path):
    graphs = generate_shop_graphs(100, 0)
    graphs += [graph.model_copy(update={"id": f"copy-{graph.id}", "text": f"{graph.text}\n"}) for graph in graphs]
    write_graphs(graphs, tmp_path / "train.jsonl")
    (tmp_path / "shop.yaml").write_text(SHOP)
    first, repeated, other = (
        Corpus.read(Recipe(ontology=tmp_path / "shop.yaml", train=tmp_path / "train.jsonl", seed=seed))
        for seed in (0, 0, 1)
    )
    assert (len(first.train), len(first.dev)) == (180, 20)
    assert {graph.text.strip() for graph in first.train}.isdisjoint(graph.text.strip() for graph in first.dev)
    assert first.dev == repeated.dev != other.dev


def test_the_fingerprint_changes_with_the_unlabelled_texts(tmp_path):
    write_graphs(generate_shop_graphs(2, 0), tmp_path / "train.jsonl")
    (tmp_path / "shop.yaml").write_text(SHOP)
    paths = {"ontology": tmp_path / "shop.yaml", "train": tmp_path / "train.jsonl", "unlabelled": [tmp_path / "a.txt"]}
    recipe, fingerprints = Recipe(teacher="police_report", **paths), []
    for text in ("Ada bought tea.", "Ada bought tea.", "Ada bought milk."):
        (tmp_path / "a.txt").write_text(text)
        fingerprints.append(Corpus.read(recipe).compute_fingerprint(recipe))
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]
