"""Runs the code that the docs show, and checks the reference pages against the source."""

import inspect
import json
import re
import tomllib
from annotationlib import Format

import pytest

import oonp
from oonp.bundled import list_bundled_models
from oonp.graph.validation import find_violations
from oonp.inference.reader import Reader
from oonp.training.recipe import Augmentation, Recipe
from oonp.transitions.config import DecodingConfig
from tests.support import ROOT


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def find_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read_page(page), re.DOTALL)


def find_section(text, heading):
    """Return the text from `heading` to the next heading that is not under it."""
    return re.split(rf"\n#{{1,{heading.count('#')}}} ", text.split(f"\n{heading}\n")[1])[0]


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", re.sub(r"(?s)```.*?```", "", read_page(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", ["README.md", "docs/parsing.md", "docs/api.md"])
def test_the_python_examples_find_the_laptop(page):
    examples = [block for block in find_code_blocks(page, "python") if "laptop" in block]
    assert examples
    for example in examples:
        namespace = {}
        exec(example, namespace)
        graph = namespace["doc"]._.graph if "doc" in namespace else namespace["graph"]
        assert ("Item", "laptop") in {(obj.cls, obj.name) for obj in graph.objects}


def test_the_example_graph_is_valid(police):
    (example,) = find_code_blocks("docs/graphs.md", "json")
    assert find_violations(oonp.Graph.from_dict(json.loads(example)), police) == []


def test_every_link_between_pages_resolves():
    broken_links = []
    for pattern in ("*.md", "docs/*.md", "corpora/*.md", "oonp/models/*/*.md"):
        for page in ROOT.glob(pattern):
            for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", read_page(page)):
                target = page.parent / (path or page.name)
                if not target.exists() or (anchor and anchor not in list_anchors(target)):
                    broken_links.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken_links == []


def test_the_architecture_page_names_existing_modules():
    paths = re.findall(r"`([\w/]+\.py)`", read_page("docs/architecture.md"))
    assert paths
    assert [path for path in paths if not (ROOT / "oonp" / path).exists()] == []


@pytest.mark.parametrize("name", oonp.__all__)
def test_the_api_page_has_every_public_name(name):
    assert re.search(rf"`oonp\.{name}\b", read_page("docs/api.md"))


def test_the_api_page_has_every_parameter():
    functions = {f"oonp.{name}": value for name in oonp.__all__ if inspect.isfunction(value := getattr(oonp, name))}
    for name, function in (functions | {"reader": Reader.__call__, "reader.pipe": Reader.pipe}).items():
        (signature,) = re.findall(rf"\| `{name}\((.*?)\)`", read_page("docs/api.md"))
        parameters = inspect.signature(function, annotation_format=Format.STRING).parameters
        assert re.findall(r"(?:^|, )\**(\w+)", signature) == [key for key in parameters if key != "self"], name


@pytest.mark.parametrize(
    ("settings", "headings"),
    [(Recipe, ["Data", "Network", "Optimization"]), (Augmentation, ["Augmentation"]), (DecodingConfig, ["Decoding"])],
)
def test_the_training_page_has_every_recipe_key_with_its_default(settings, headings):
    text = "".join(find_section(read_page("docs/training.md"), f"### {heading}") for heading in headings)
    documented = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", text, re.MULTILINE))
    fields = {field.alias or name: field for name, field in settings.model_fields.items()}
    if settings is Recipe:  # the keys that have sections of their own
        del fields["augmentation"], fields["decoding"], fields["threshold"]
    assert documented.keys() == fields.keys()
    for key, field in fields.items():
        if not field.is_required() and field.default is not None:
            assert tomllib.loads(f"{key} = {documented[key].strip('`')}") == {key: field.default}


@pytest.mark.parametrize("model", list_bundled_models())
def test_the_models_page_has_every_class_field_and_category_value(model):
    page, ontology = read_page("docs/models.md"), oonp.load_ontology(model)
    assert f"`{model}`" in page
    for cls in ontology.classes.values():
        section = find_section(find_section(page, f"## {ontology.name}"), f"### {cls.name}")
        names = {name for field in cls.fields.values() for name in (field.name, *field.values)}
        assert names - set(re.findall(r"`(\w+)`", section)) == set(), cls.name
