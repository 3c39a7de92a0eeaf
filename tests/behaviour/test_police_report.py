"""Regression limits on the behaviour of the bundled `police_report` model.

The model misses two targets, so those limits are the levels that `python -m tests.behaviour police_report` measures,
with a small margin because int8 inference differs between processors. Tighten them when the model improves.
"""

import pytest

from tests.behaviour.checker import WRAP_WIDTHS, check_cases, find_name_swap_changes, find_wrapping_changes, load_cases

CASES = load_cases()
MIN_CORRECT_RATE = 0.86  # the target is 0.9
MAX_FALSE_ARREST_COUNT = 4  # the target is 0
MAX_ROLE_CHANGE_RATE = 0.01


@pytest.fixture(scope="module")
def results(reader):
    return check_cases(reader, CASES)


def test_the_rate_of_correct_cases_does_not_regress(results):
    failures = [str(result) for result in results if not result.is_correct]
    assert 1 - len(failures) / len(CASES) >= MIN_CORRECT_RATE, "\n".join(failures)


def test_the_false_arrest_count_does_not_regress(results):
    failures = [str(result) for result in results if result.false_arrests]
    assert sum(len(result.false_arrests) for result in results) <= MAX_FALSE_ARREST_COUNT, "\n".join(failures)


@pytest.mark.parametrize("width", WRAP_WIDTHS)
def test_hard_wrapping_preserves_facts(reader, width):
    assert find_wrapping_changes(reader, CASES, width) == []


def test_the_rate_of_roles_changed_by_a_name_swap_does_not_regress(reader):
    changed_texts, swap_count = find_name_swap_changes(reader, CASES)
    assert swap_count >= 500
    assert len(changed_texts) / swap_count <= MAX_ROLE_CHANGE_RATE, "\n".join(changed_texts)


def test_two_victims_with_one_placeholder_name_stay_apart(reader):
    text = "A man robbed Jane Doe, 31, on Oak Street. He then robbed a second woman, also listed as Jane Doe, 67, on "
    graph = reader(f"{text}Pine Street.")
    assert sorted(fact.value for obj in graph.objects for fact in obj.get_facts("age")) == [31, 67]


@pytest.mark.parametrize(
    ("template", "address"),
    [
        ("Someone broke into a home at {} overnight.", "77 West Lake Shore Drive, Unit 4B, Springfield, IL 62704"),
        ("A bike was taken from {} on Friday.", "19 Old Kent Road, Flat 3, Block C, Southwark, London SE1 5LU"),
        pytest.param(
            "A man stole a laptop at {} on Monday.",
            "4120 North Old Mill Creek Road, Building 7, Apartment 12, East Fairview Heights",
            marks=pytest.mark.xfail(reason="the model extracts no location", strict=True),
        ),
    ],
)
def test_a_long_address_is_one_location(reader, template, address):
    graph = reader(template.format(address))
    assert [fact.value for obj in graph.objects for fact in obj.get_facts("location")] == [address]
