from annsim.data.column_edits import with_column_named
from annsim.notation import notation, set_notation
from annsim.project.edits.table import with_edited_table
from annsim.project.lessons.catalogue import open_lesson


def names(user):
    return [column.name for column in user.project.data.table.columns]


def test_the_notation_is_remembered_and_renames_only_a_lessons_own_columns(start_annsim):
    user = start_annsim()
    user.document.open(open_lesson("perceptron-boundary").train(epochs=1))
    weights = user.project.weights
    assert (
        names(user) == ["p1", "p2", "t"] and "p:\xa0input" in user.window.rule_panel.legend.text()
    )
    user.window.commands["xneto"].trigger()
    assert (
        names(user) == ["x1", "x2", "t"] and "x:\xa0input" in user.window.rule_panel.legend.text()
    )
    assert user.project.weights is weights and user.project.epoch == 1

    set_notation("pna")
    start_annsim()
    assert notation() == "xneto"

    table = with_column_named(user.project.data.table, "x2", "depth", "")
    user.document.edit("", lambda project: with_edited_table(project, table))
    user.window.commands["pna"].trigger()
    assert names(user) == ["x1", "depth", "t"]


def test_a_column_of_the_user_s_may_have_a_name_that_the_notation_would_give(start_annsim):
    user = start_annsim(open_lesson("perceptron-boundary"))
    table = with_column_named(user.project.data.table, "p2", "x1", "")
    user.document.edit("", lambda project: with_edited_table(project, table))
    user.window.commands["xneto"].trigger()
    assert notation() == "xneto" and names(user)[:2] == ["p1", "x1"]


def test_the_weights_switch_follows_the_notation(start_annsim):
    user = start_annsim(open_lesson("perceptron-boundary"))
    for name, product in (("xneto", "Wx"), ("pna", "Wp")):
        user.window.commands[name].trigger()
        user.window.view_area.show_tab("weights")
        switch = user.window.view_area.views["weights"].pages["matrix"].orientation
        assert switch.buttons["Wp"].text() == product and product in switch.toolTip()
