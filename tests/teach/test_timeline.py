import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import (
    Timeline,
    locate_decision,
    locate_equivalent,
    locate_index,
    locate_last,
    locate_next_node,
    locate_previous_node,
)


def make_timeline(name, **options):
    return Timeline(RunConfig(dtlearn.load(name), Options(**options)))


def test_steps_are_generated_lazily():
    timeline = make_timeline("digits")
    assert timeline.advance_to(locate_index(3)) == 3
    assert len(timeline.steps) == 4


def test_out_of_range_index_is_clamped():
    timeline = make_timeline("play-tennis")
    assert timeline.advance_to(locate_index(-1)) == 0
    assert timeline.advance_to(locate_index(999)) == timeline.advance_to(locate_last) == len(timeline.steps) - 1


def test_node_navigation_stops_at_each_decision_in_both_directions():
    timeline, visited = make_timeline("play-tennis"), [0]
    while (index := timeline.advance_to(locate_next_node(visited[-1]))) != visited[-1]:
        visited.append(index)
    kinds = [timeline.steps[index].kind for index in visited[1:]]
    assert kinds == ["split", "split", "leaf", "leaf", "leaf", "split", "leaf", "leaf", "done"]
    assert [timeline.advance_to(locate_previous_node(index)) for index in visited[1:]] == visited[:-1]


def test_new_run_starts_at_equivalent_or_nearest_step():
    old = make_timeline("iris")
    step = old.steps[old.advance_to(locate_decision((1, 0)))]
    for options, expected in [
        ({"measure": "gini"}, ("candidates", (1, 0))),
        ({"max_depth": 1}, ("leaf", (1,))),
    ]:
        new = make_timeline("iris", **options)
        found = new.steps[new.advance_to(locate_equivalent(step))]
        assert (found.kind, found.path) == expected
