"""The choices of a quiz, as bars with their scores hidden."""

from itertools import count

from dtlearn.view.growing.measure_calculation import get_measure_labels
from dtlearn.view.growing.node_calculation import format_impurity
from dtlearn.view.growing.split_calculation import format_score, get_score_title
from dtlearn.view.pruning.base import DecisionStep
from dtlearn.view.pruning.drawing import build_cost_bars
from dtlearn.view.quiz.view_models import (
    KEEP,
    LEAF,
    PRUNE,
    AnswerViewModel,
    ChoiceSelection,
    QuizViewModel,
    SplitQuizViewModel,
)
from dtlearn.view.selection import CandidateSelection, SplitTestSelection
from dtlearn.view.step_drawing import BarChart
from dtlearn.view.text.numbers import format_count, truncate_text
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar


def build_quiz_bars(quiz: QuizViewModel) -> BarChart:
    """Return the choices, lettered for a show of hands unless the user is practising."""
    title, unit, bars, focus = (
        _build_test_bars(quiz) if isinstance(quiz, SplitQuizViewModel) else _build_pruning_bars(quiz)
    )
    if not (isinstance(quiz, SplitQuizViewModel) and quiz.is_practice):
        indices = count()
        bars = [
            bar._replace(label=f"{format_letter(next(indices))})  {bar.label}") if bar.target else bar for bar in bars
        ]
    return title, unit, bars, focus


def format_letter(index: int) -> str:
    """Return the letter of the choice at `index`.

    >>> [format_letter(index) for index in (0, 25, 26, 27)]
    ['A', 'Z', 'AA', 'AB']
    """
    quotient, remainder = divmod(index, 26)
    return (format_letter(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def prepend_user_bar(view_model: StepViewModel, bars: list[Bar], focus: object) -> tuple[list[Bar], object]:
    """Return `bars` and `focus`, with the user's test first once the scores are revealed."""
    chosen = view_model.user_candidate if isinstance(view_model, AnswerViewModel) else None
    if not (chosen and chosen.test):
        return bars, focus
    best = max(candidate.score for candidate in view_model.ranking)
    fraction = min(max(chosen.score, 0) / best, 1) if best > 0 else 0
    bar = Bar(
        "own",
        chosen.test.question,
        fraction,
        format_score(chosen, view_model.search_result),
        "yours",
        target=SplitTestSelection(chosen.test),
    )
    return [bar, *bars], "own" if view_model.test == chosen.test else focus


def _build_test_bars(quiz: SplitQuizViewModel) -> BarChart:
    """Return a bar for each column, labelled by attribute until the user selects a test."""
    pinned = quiz.pinned.test if isinstance(quiz.pinned, SplitTestSelection) else None
    tests = {test.column: test for test in (*quiz.solved, pinned, quiz.test) if test}

    def build_bar(choice: CandidateSelection) -> Bar:
        test = tests.get(choice.column)
        label = test.question if test else quiz.data.attributes[choice.column].name
        score = format_score(quiz.score_test(test)) if test and test in quiz.solved else "?"
        return Bar(choice.column, label, None, score, target=SplitTestSelection(test) if test else choice)

    bars = [build_bar(choice) for choice in quiz.choices if isinstance(choice, CandidateSelection)]
    if quiz.is_practice:
        impurity_value = format_impurity(quiz.problem, quiz.node) if None in quiz.solved else "?"
        bars.insert(
            0,
            Bar(
                LEAF.name, f"the node's {get_measure_labels(quiz.problem).impurity}", None, impurity_value, target=LEAF
            ),
        )
    else:
        prediction = truncate_text(format_prediction(quiz.node), 20)
        bars.append(Bar(LEAF.name, f"no test: a leaf, {prediction}", None, " ", target=LEAF))
    focus = quiz.test.column if quiz.test else LEAF.name if quiz.choice == LEAF or quiz.is_practice else None
    return (
        f"Your choices for these {format_count(quiz.step.samples.weight)}",
        get_score_title(quiz.problem),
        bars,
        focus,
    )


def _build_pruning_bars(quiz: QuizViewModel) -> BarChart:
    assert isinstance(quiz.step, DecisionStep)
    title, unit, bars, _ = build_cost_bars(quiz, quiz.step)
    if quiz.hides_scores:
        labels = {KEEP: "keep the subtree", PRUNE: "replace by 1 leaf"}
        title, bars = "Keep it, or prune it?", [Bar(choice.name, text, None, "?") for choice, text in labels.items()]
    bars = [bar._replace(target=ChoiceSelection(str(bar.key))) if bar.key != "raise" else bar for bar in bars]
    return title, unit, bars, quiz.choice.name if isinstance(quiz.choice, ChoiceSelection) else None
