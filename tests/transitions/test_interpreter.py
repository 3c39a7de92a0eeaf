import pytest

from oonp.transitions.combinators import Applier, Combinator, Program
from oonp.transitions.interpreter import Environment, run_program


def test_a_loop_is_not_bounded_by_the_stack():
    def increment(environment):
        environment.state += 1

    loop = Applier(Combinator.LINREC, "below", ("increment", None, None))
    program = Program(
        "loop", {"loop": loop}, {"below": lambda environment: environment.state < 50_000}, {"increment": increment}
    )
    environment = Environment(0)
    assert list(run_program(program, environment)) == []
    assert environment.state == 50_000


def test_a_detector_can_wait_for_an_answer():
    def request_bit(environment):
        return (yield "request")

    primitives = {name: lambda environment, name=name: environment.state.append(name) for name in "abc"}
    program = Program(
        "top",
        {"top": Applier(Combinator.COND, "request_bit", ("a", "b", "c"))},
        {"request_bit": request_bit},
        primitives,
    )
    for answer, expected in ((True, ["a", "b"]), (False, ["c"])):
        environment = Environment([])
        steps = run_program(program, environment)
        assert next(steps) == "request"
        with pytest.raises(StopIteration):
            steps.send(answer)
        assert environment.state == expected


def test_tree_recursion_visits_children_in_order_and_restores_the_parent():
    visits = []
    primitives = {
        "pre": lambda environment: visits.append(f"({environment.state[0]}"),
        "divide": lambda environment: environment.pushed.extend(environment.state[1:]),
        "post": lambda environment: visits.append(f"{environment.state[0]})"),
    }
    walk = Applier(Combinator.TREEREC, "is_node", ("pre", "divide", "post"))
    program = Program("walk", {"walk": walk}, {"is_node": lambda environment: bool(environment.state)}, primitives)
    list(run_program(program, Environment(["a", ["b", ["c"], []], ["d"]])))
    assert " ".join(visits) == "(a (b (c c) b) (d d) a)"
