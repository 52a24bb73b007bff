import pytest

from annsim.project.lessons import catalogue
from tests.lessons.student import Student


@pytest.fixture
def lesson(request):
    """The lesson that the test is named after. The test must press every one of its buttons."""
    lesson_id = request.node.name.removeprefix("test_").replace("_", "-")
    student = Student(catalogue.open_lesson(lesson_id))
    yield student
    assert student.pressed == set(range(len(student.project.lesson.experiments)))
