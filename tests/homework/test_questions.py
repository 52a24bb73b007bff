"""Variants, the three kinds of question, Try 60, the ready labs and the lab report."""

import base64
import io

import docx
import numpy as np
import pytest
from PIL import Image

import annsim
from annsim.homework import edits
from annsim.homework.fairness import try_variants
from annsim.homework.goals import goal_outcome
from annsim.homework.lab_report import save_lab_report
from annsim.homework.numbers import WorkedSteps, is_right, readings_of
from annsim.homework.unfinished import unfinished_work
from annsim.homework.wording import task_text
from annsim.project.edits import setup
from annsim.project.lessons import catalogue
from annsim.project.lessons.experiments import with_lesson_start
from annsim.project.lessons.starts import starting_point
from annsim.project.lessons.variants import variant_of
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.assignment import GoalQuestion, NumberQuestion, Quantity
from tests.homework.classroom import LAB, answered, begun, by_hand, finished, tampered

LABS = [name for name, lesson in catalogue.lessons().items() if lesson.assignment]


def assignment_of(lab):
    return edits.assignment_of(catalogue.open_lesson(lab))


def test_a_variant_has_one_decimal_and_follows_from_the_number_alone():
    assignment = assignment_of(LAB)
    spellings = [variant_of(assignment, n).weights for n in ("0042", " 42 ", "４２")]
    assert all(np.array_equal(spellings[0], each) for each in spellings)
    assert spellings[0].tolist() == [0.5, 0.8, -0.1, -0.3, 0.2, 0.5, 0.9]  # in every release
    starts = {tuple(variant_of(assignment, str(n)).weights) for n in range(1, 61)}
    assert len(starts) == 60
    assert set(np.abs([*starts]).ravel()) == {n / 10 for n in range(1, 10)}


def test_varied_data_moves_by_a_round_step():
    assignment = assignment_of("lab-adaline")
    given, own = (variant_of(assignment, n).data.table for n in ("", "5"))
    moves = own.targets[0].values - given.targets[0].values
    assert moves.any() and set(np.round(np.abs(moves), 9)) <= {0, 0.1}
    assert own.inputs == given.inputs


def test_the_numbers_of_bp_are_those_of_a_hand_calculation():
    steps = WorkedSteps(start := begun("31"))
    questions = edits.assignment_of(start).questions[:4]
    found = [steps.value_of(question.quantity) for question in questions]
    assert found == pytest.approx(by_hand(start.weights), abs=1e-12)


@pytest.mark.parametrize("number", ["1", "2", "3"])
def test_the_numbers_of_the_other_labs_are_those_of_their_formulas(number):
    def asked(lab):
        assignment = assignment_of(lab)
        start = variant_of(assignment, number)
        quantities = [each.quantity for each in assignment.questions if each.kind == "number"]
        p = np.array([column.values for column in start.data.table.inputs]).T
        return start, start.weights.copy(), p, list(map(WorkedSteps(start).value_of, quantities))

    _start, w, p, found = asked("lab-perceptron")
    n = []
    for x, t in zip(np.c_[p, np.ones(6)][:4], [1, 0, 0, 1], strict=True):
        n.append(w @ x)
        w += (t - (n[-1] >= 0)) * x
    assert found == pytest.approx([n[0], n[1], w[0]])

    start, w, p, found = asked("lab-adaline")
    e = start.data.table.targets[0].values[0] - w @ [*p[0], 1]
    w += 0.1 * e * np.append(p[0], 1)
    assert found == pytest.approx([e, w[0], w @ [*p[1], 1]])

    _start, w, p, found = asked("lab-competitive")
    w, moved = w[:4].reshape(2, 2), []
    for x in p[:3]:
        winner = ((w - x) ** 2).sum(axis=1).argmin()
        w[winner] += 0.5 * (x - w[winner])
        moved.append(w.copy())
    assert found == pytest.approx([moved[1][0, 0], moved[2][1, 1]])

    _start, w, p, found = asked("lab-hopfield")
    n = w[:16].reshape(4, 4) @ p[0] + (w[16:] if w.size > 16 else 0)
    assert found == pytest.approx(n[[0, 2]])


def test_either_side_of_a_tie_is_right_and_nothing_else_is():
    start = variant_of(assignment_of("lab-perceptron"), "")
    steps = WorkedSteps(setup.with_weights(start, np.array([1.07, -1.13, 0])))  # so n = 0
    question = NumberQuestion(key=1, quantity=Quantity(symbol="Δw", place=0))
    assert [is_right(question, text, steps) for text in ("0", "1.13", "-1.13", "")] == [1, 1, 0, 0]


def test_a_goal_is_judged_on_the_lecturer_s_rows_with_its_limits():
    variant = variant_of(assignment_of("lab-generalisation"), "1")
    trained = setup.rescaled(variant, "mapstd").train(max_fail=6)
    rmse = annsim.metrics(trained)["y"]["test"]["rmse"]

    def is_met(**fields):
        return goal_outcome(GoalQuestion(key=1, subset="test", **fields), variant, trained).is_met

    assert is_met(bound=rmse) and not is_met(bound=0.999 * rmse)
    assert is_met(bound=9, most_neurons=21) and not is_met(bound=9, most_neurons=20)
    assert is_met(bound=9, rules=("trainlm",)) and not is_met(bound=9, rules=("traingd",))
    assert not is_met(score="accuracy", bound=0)


def test_try_60_finds_each_kind_of_unfair_question():
    assignment = assignment_of("lab-perceptron")
    questions = [
        NumberQuestion(key=1, quantity=Quantity(symbol="e", place=2)),
        NumberQuestion(key=2, quantity=Quantity(symbol="δ", place=0)),
        NumberQuestion(key=3, quantity=Quantity(symbol="a", place=0)),
        GoalQuestion(key=4, score="accuracy", bound=0),
        GoalQuestion(key=5, score="accuracy", bound=1, rules=("hopfield",)),
    ]
    found = {(each.place, each.kind) for each in try_variants(assignment.but(questions=questions))}
    assert found == {
        (0, "zero"),
        (1, "no_value"),
        (2, "alike"),
        (3, "met_at_start"),
        (4, "out_of_reach"),
    }
    tied = assignment.start.but(weights=[1.07, -1.13, 0])
    same_for_all = assignment.but(start=tied, varies_weights=False, questions=questions[:1])
    assert ("tied", 60) in [(each.kind, each.count) for each in try_variants(same_for_all)]


@pytest.mark.parametrize("lab", LABS)
def test_a_ready_lab_is_fair(lab):
    """Sums of tenths are now and then exactly 0, and two neurons now and then start alike."""
    assert sum(question.points for question in assignment_of(lab).questions) == 10
    found = try_variants(assignment_of(lab))
    by_chance = "zero", "unmoved", "tied"
    assert [each for each in found if each.kind not in by_chance or each.count > 3] == []


def test_try_60_finds_a_number_that_hangs_on_a_random_order():
    assignment = assignment_of("lab-adaline")
    shuffled = setup.with_settings(variant_of(assignment, ""), {"order": "trainr"})
    start, questions = starting_point(shuffled), assignment.questions[:1]
    found = try_variants(assignment.but(start=start, questions=questions))
    assert [each.kind for each in found] == ["random"]


def test_the_large_network_of_the_lab_on_generalisation_does_learn_the_noise():
    assignment = assignment_of("lab-generalisation")
    for number in "12345":
        scores = annsim.metrics(variant_of(assignment, number).train())["y"]
        assert scores["training"]["rmse"] < 0.15  # the noise
        assert scores["test"]["rmse"] > assignment.questions[0].bound


def test_the_file_for_students_holds_no_answers_and_no_training(tmp_path):
    edits.for_students(finished("5")).save(tmp_path / "a.annsim")
    assert annsim.load(tmp_path / "a.annsim") == edits.for_students(catalogue.open_lesson(LAB))


def test_a_solution_that_the_lecturer_starts_from_is_not_given_out():
    solved = finished("5").weights
    project = setup.with_weights(catalogue.open_lesson(LAB), solved)
    given = edits.for_students(project.but(lesson=edits.homework_draft(project)))
    assert not set(solved) & {*given.weights, *edits.assignment_of(given).start.weights}
    assert np.array_equal(edits.with_student(given, "7", "").weights, begun("7").weights)


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("0。25", [0.25]),
        ("−1,234", [-1234, -1.234]),
        ("1.234", [1.234]),
        ("nan", []),
        ("Δw = 0.1·2 ≈ 0.2", [0.2]),
        ("0.25。", [0.25]),
        ("（0.25）", [0.25]),
        ("(-0.25)", [-0.25]),
        ("n =", []),
        ("1 2", []),
    ],
)
def test_an_answer_is_read_as_its_keyboard_types_it(typed, numbers):
    assert readings_of(typed) == numbers


def test_a_student_hears_of_what_would_earn_nothing():
    done = finished("5")
    assert unfinished_work(done) == []
    unanswered, unmet = unfinished_work(with_lesson_start(answered(done, ["x", 1, ""])))
    assert unanswered == "Not answered: Question 1, Question 3."
    assert unmet.startswith("Question 5. Not yet")


@pytest.mark.parametrize(
    ("lesson", "kind"), [("simulated-annealing", "number"), ("lab-competitive", "goal")]
)
def test_a_question_that_the_project_cannot_answer_is_refused(lesson, kind):
    draft = edits.homework_draft(catalogue.open_lesson(lesson))
    with pytest.raises(annsim.InputError):
        edits.with_new_question(draft.assignment, kind)


@pytest.mark.parametrize("png", ["iVBORw0KGgoA", "iVBORw0KGgoAAAA"])
def test_a_damaged_figure_is_named(png, tmp_path):
    with pytest.raises(annsim.InputError, match="1 is damaged"):
        save_lab_report(edits.with_record(begun("5"), "Fit", png), tmp_path / "a.annsim")


def test_a_homework_with_a_damaged_start_is_refused_when_it_is_opened(tmp_path):
    begun("5").save(path := tmp_path / "a.annsim")
    tampered(path, lambda it: it["lesson"]["assignment"]["start"].update(weights=[0.5]))
    with pytest.raises(annsim.InputError, match=r"damaged.*7 finite weights"):
        annsim.load(path)


def test_restore_and_a_template_keep_the_answers():
    done = finished("5")
    restored = with_lesson_start(TEMPLATES["rbf"].apply(done))
    assert restored.work == done.work and np.array_equal(restored.weights, begun("5").weights)


def test_a_model_only_file_holds_neither_the_rows_nor_the_student(tmp_path):
    finished("5", "Zhang San").save(tmp_path / "a.annsim", model_only=True)
    saved = annsim.load(tmp_path / "a.annsim")
    assert saved.work is None and saved.lesson.assignment is None


def test_the_lab_report_has_the_student_s_own_words_and_is_never_written_over(tmp_path):
    Image.new("RGB", (8, 5)).save(picture := io.BytesIO(), "PNG")
    png = base64.b64encode(picture.getvalue()).decode()
    work = edits.with_record(finished("007", "张三"), "Fit", png)
    work = edits.with_analysis(work, "# not a heading <b>")
    path = save_lab_report(work, tmp_path / "007.annsim")
    report = docx.Document(path)
    texts = [paragraph.text for paragraph in report.paragraphs]
    headings = [each.text for each in report.paragraphs if each.style.name == "Heading 1"]
    assert headings == ["Aim", "Principle", "Questions and answers", "Results", "Analysis"]
    assert texts[-1] == "# not a heading <b>" and "张三" in texts[2] and "007" in texts[3]
    assert len(report.inline_shapes) == 1 and len(report.tables[0].rows) == 2

    assert save_lab_report(work, tmp_path / "007.annsim") == path
    report.add_paragraph("More of my own")
    report.save(path)
    assert save_lab_report(work, tmp_path / "007.annsim").name == "007-2.docx"
    assert docx.Document(path).paragraphs[-1].text == "More of my own"


def test_a_small_tolerance_is_written_as_a_decimal():
    assignment = edits.assignment_of(catalogue.open_lesson(LAB))
    question = assignment.questions[0].but(tolerance=1e-5)
    assert task_text(assignment, question).endswith("to within 0.00001.")


def test_the_hopfield_lab_shows_weights_before_a_number_is_typed():
    weights = catalogue.open_lesson("lab-hopfield").weights.reshape(4, 4)
    assert np.count_nonzero(weights) == 12 and np.array_equal(weights, weights.T)


def test_a_question_says_that_the_first_step_has_no_momentum():
    """By the rule's formula alone, the first step would be a tenth of what it is."""
    plain = assignment_of(LAB)
    start = starting_point(setup.with_rule(variant_of(plain, ""), "traingdm"))
    assignment, (output, *_others, new_weight) = plain.but(start=start), plain.questions[:4]
    variant = variant_of(assignment, "7")
    exact = WorkedSteps(variant).value_of(new_weight.quantity)
    assert exact == pytest.approx(by_hand(variant.weights)[3])
    assert "take mc = 0" in task_text(assignment, new_weight)
    assert "mc" not in task_text(assignment, output) + task_text(plain, new_weight)


def test_try_60_finds_a_weight_that_hardly_moves():
    assignment = assignment_of(LAB)
    slow = starting_point(setup.with_settings(variant_of(assignment, ""), {"lr": 1e-5}))
    found = try_variants(assignment.but(start=slow, questions=assignment.questions[3:4]))
    assert [(each.kind, each.count) for each in found] == [("unmoved", 60)]


def test_a_number_in_full_width_digits_is_kept_in_plain_ones():
    assert edits.work_of(begun("２０２６0317")).number == "20260317"
