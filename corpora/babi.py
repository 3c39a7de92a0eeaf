"""bAbI tasks 1 and 2: converts stories to labelled graphs, and answers questions from predicted graphs."""

import json
from pathlib import Path
from typing import NamedTuple

from common import run_cli, write_splits

import oonp
from oonp import Graph
from oonp.evaluation import evaluate
from oonp.graph import Fact, Link, Mention, Object

TASKS = {1: "qa1_single-supporting-fact", 2: "qa2_two-supporting-facts"}
TAKE_VERBS = {"got", "grabbed", "picked", "took"}
DROP_VERBS = {"discarded", "dropped", "left", "put"}
DEV_INTERVAL = 10


class Question(NamedTuple):
    sentence_count: int
    """The number of the story's sentences that precede the question."""
    subject: str
    answer: str


class Story(NamedTuple):
    id: str
    sentences: list[str]
    questions: list[Question]


def read_stories(corpus: Path, task: int, split: str) -> list[Story]:
    """Return the stories of one `task` and `split` in the directory `corpus`."""
    stories: list[Story] = []
    for line in (corpus / f"{TASKS[task]}_{split}.txt").read_text().splitlines():
        line_number, content = line.split(" ", 1)
        if line_number == "1":
            stories.append(Story(f"{task}-{len(stories)}", [], []))
        story = stories[-1]
        if "\t" in content:
            question, answer, _ = content.split("\t")
            story.questions.append(Question(len(story.sentences), question.strip(" ?").split()[-1], answer))
        else:
            story.sentences.append(content)
    return stories


class StorySimulator:
    """Builds the gold `graph` of a story by simulating it. Every sentence is `NAME VERB ... the NOUN [there].`"""

    def __init__(self, story: Story) -> None:
        self._objects: dict[str, Object] = {}
        self._links: list[Link] = []
        self._start = 0
        for sentence in story.sentences:
            self._end = self._start + len(sentence)
            self._apply_sentence(sentence)
            self._start = self._end + 1
        text = " ".join(story.sentences)
        self.graph = Graph(id=story.id, text=text, objects=list(self._objects.values()), links=self._links)

    def _apply_sentence(self, sentence: str) -> None:
        person, verb, *words = sentence.rstrip(".").split()
        noun = words[words.index("the") + 1]
        self._add_mention("Person", person, self._start)
        noun_class = "Thing" if verb in TAKE_VERBS | DROP_VERBS else "Place"
        self._add_mention(noun_class, noun, self._start + sentence.index(noun))
        if verb in TAKE_VERBS:
            self._links.append(Link(source=person, type="carries", target=noun, start=self._start, end=self._end))
        elif verb in DROP_VERBS:
            next(link for link in self._list_active_links(person, "carries") if link.target == noun).until = self._end
        else:
            self._set_location(person, noun)
        for location_link in self._list_active_links(person, "at"):
            for carry_link in self._list_active_links(person, "carries"):
                self._set_location(carry_link.target, location_link.target)

    def _add_mention(self, cls: str, name: str, start: int) -> None:
        end = start + len(name)
        new_object = Object(id=name, cls=cls, properties={"name": Fact(value=name, start=start, end=end)})
        self._objects.setdefault(name, new_object).mentions.append(Mention(text=name, start=start, end=end))

    def _list_active_links(self, source: str, link_type: str) -> list[Link]:
        return [link for link in self._links if (link.source, link.type, link.until) == (source, link_type, None)]

    def _set_location(self, source: str, location: str) -> None:
        for link in self._list_active_links(source, "at"):
            if link.target == location:
                return
            link.until = self._end
        self._links.append(Link(source=source, type="at", target=location, start=self._start, end=self._end))


def get_final_state(graph: Graph) -> Graph:
    """Return `graph` with only the links that hold at the end of the text, without their offsets."""
    links = [Link(source=link.source, type=link.type, target=link.target) for link in graph.links if link.until is None]
    return graph.model_copy(update={"links": links})


def convert_corpus(corpus: Path, output_directory: Path) -> None:
    """Write train.jsonl, dev.jsonl (every tenth training story) and train_final.jsonl, which has only final states."""
    graphs = [StorySimulator(story).graph for task in TASKS for story in read_stories(corpus, task, "train")]
    train = [graph for index, graph in enumerate(graphs) if index % DEV_INTERVAL]
    write_splits(output_directory, train=train, dev=graphs[::DEV_INTERVAL], train_final=map(get_final_state, train))


def list_locations(graph: Graph, subject: str) -> list[str | None]:
    """Return the names of the final locations of the objects named `subject`."""
    names = {obj.id: obj.name for obj in graph.objects}
    links = get_final_state(graph).links
    return [names[link.target] for link in links if link.type == "at" and names[link.source] == subject]


def score_model(corpus: Path, model: Path) -> None:
    """Print each task's test accuracy, answering from the graph of the preceding sentences, and the final links' F1."""
    reader, metrics, golds = oonp.load(model), {}, []
    for task in TASKS:
        stories = read_stories(corpus, task, "test")
        pairs = [(story, question) for story in stories for question in story.questions]
        graphs = reader.pipe(" ".join(story.sentences[: question.sentence_count]) for story, question in pairs)
        correct_count = sum(
            list_locations(graph, question.subject) == [question.answer]
            for graph, (_, question) in zip(graphs, pairs, strict=True)
        )
        metrics[f"task_{task}"] = correct_count / len(pairs)
        golds += [StorySimulator(story).graph for story in stories]
    scores = evaluate(map(get_final_state, golds), map(get_final_state, reader.pipe(golds)))
    print(json.dumps(metrics | {"link_f1": scores.total("link").f1}))


if __name__ == "__main__":
    run_cli(convert=convert_corpus, score=score_model)
