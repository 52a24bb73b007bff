"""A model as an ONNX graph, in float64, with the sample as each tensor's first axis."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from annsim import __version__
from annsim.data.column import plain
from annsim.export.expression.computation import Computation, ExportedInput, ExportedOutput
from annsim.export.expression.terms import Array, Assignment, Op, Term

OPSET, ML_OPSET, IR_VERSION = 13, 2, 8  # old enough for any runtime in use
ML = "ai.onnx.ml"

_NODES = {
    Op.NEGATE: "Neg",
    Op.MULTIPLY: "Mul",
    Op.DIVIDE: "Div",
    Op.EXP: "Exp",
    Op.TANH: "Tanh",
    Op.MIN: "Min",
    Op.MAX: "Max",
}
_COMPARISONS = {Op.EQUAL: "Equal", Op.AT_LEAST: "GreaterOrEqual", Op.ABOVE: "Greater"}


class _Graph:
    """Collects the nodes and constants of an ONNX graph. Methods take and return tensor names.

    The names are generated, so the user's text is only ever data.
    """

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str, out: str = "", **attributes: Any) -> str:
        out = out or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [out], **attributes))
        return out

    def joined(self, kind: str, tensors: list[str]) -> str:
        """Combine any number of tensors with a kind of node that takes only two at a time."""
        return reduce(lambda first, second: self.node(kind, first, second), tensors)

    def constant(self, values: Any, dtype: type = np.float64) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def column(self, matrix: str, index: int) -> str:
        return self.node("Gather", matrix, self.integers(index), axis=1)

    def as_number(self, tensor: str) -> str:
        return self.node("Cast", tensor, to=TensorProto.DOUBLE)

    def as_integer(self, tensor: str) -> str:
        return self.node("Cast", tensor, to=TensorProto.INT64)

    def step(self, step: Assignment, zeros: str) -> None:
        """Add the nodes that compute a step.

        `zeros` is a column that is added to each term, so that even a constant gets a row for each
        sample.
        """
        columns = [self.node("Add", self._value(term, step.size), zeros) for term in step.terms]
        self.node("Concat", *columns, axis=1, out=step.name)

    def _value(self, part: Term | Assignment | Array, size: int) -> str:
        if isinstance(part, Assignment):
            return part.name
        if isinstance(part, Array):
            return self.constant(part.values)
        match part.op, part.parts:
            case Op.NUMBER, (value,):
                return self.constant([[value]])
            case Op.UNIT, ():
                return self.constant(np.arange(1, size + 1))
            case Op.ITEM, (step, index):
                return self.column(step.name, index)
            case Op.PRODUCT, (weights, step):
                return self.node("MatMul", step.name, self.constant(weights.values.T))
        return self._applied(part.op, [self._value(inner, size) for inner in part.parts])

    def _applied(self, op: Op, parts: list[str]) -> str:
        first = parts[0]
        match op:
            case Op.EACH | Op.CONSTANT:
                return first
            case Op.ADD:
                return self.joined("Add", parts)
            case Op.SQUARE:
                return self.node("Mul", first, first)
            case Op.DISTANCE | Op.WEIGHTED_DISTANCE:
                offsets = self.node(
                    "Sub", self.node("Unsqueeze", parts[1], self.integers(1)), first
                )
                squares = self.joined("Mul", [offsets, offsets, *parts[2:]])
                return self.node("ReduceSum", squares, self.integers(2), keepdims=0)
            case Op.LARGEST:
                return self.node("ReduceMax", first, axes=[1])
            case Op.TOTAL:
                return self.node("ReduceSum", first, self.integers(1))
            case Op.PLACE:
                index = self.as_number(self.node("ArgMax", first, axis=1))
                return self.node("Add", index, self.constant(1))
            case Op.PICK:
                index = self.node("Sub", parts[1], self.constant(1))
                return self.node("Gather", first, self.as_integer(index))
        if op in _COMPARISONS:
            return self.as_number(self.node(_COMPARISONS[op], *parts))
        return self.node(_NODES[op], *parts)

    def read(self, column: ExportedInput, cell: str) -> tuple[str, str]:
        """The tensors of an input's value in x, and of whether it is missing."""
        fill = self.constant(column.fill)
        if column.lag:
            before = [[""] if column.classes else [np.nan]] * column.lag
            padding = self.constant(before, object if column.classes else np.float64)
            padded = self.node("Concat", padding, cell, axis=0)
            cell = self.node("Slice", padded, self.integers(0), self.integers(-column.lag))
        if not column.classes:
            is_missing = self.node("IsNaN", cell)
            return self.node("Where", is_missing, fill, cell), is_missing
        # ONNX cannot fold letter case without a locale, so the usual spellings are listed.
        places = {
            spelling: place
            for spell in (str.title, str.capitalize, str.upper, str.lower, plain, str)
            for place, spelling in enumerate(map(spell, column.classes), 1)
        } | {"": 0}
        place = self.as_number(
            self.node(
                "LabelEncoder",
                cell,
                domain=ML,
                keys_strings=list(places),
                values_int64s=list(places.values()),
                default_int64=int(column.fill),
            )
        )
        is_missing = self.node("Equal", place, self.constant(0))
        return self.node("Where", is_missing, fill, place), is_missing

    def answer(self, output: ExportedOutput, value: str, is_blank: str) -> str:
        """The tensor of an output's number or class label: NaN or "" for a row with no answer."""
        if not output.classes:
            return self.node("Where", is_blank, self.constant(np.nan), value)
        place = self.as_integer(self.node("Where", is_blank, self.constant(0), value))
        return self.node("Gather", self.constant(["", *output.classes], object), place)


def onnx_bytes(computation: Computation) -> bytes:
    graph = _Graph()
    given = _by_tensor(computation.columns, "inputs", "categories")
    cells = {at: graph.column(name, i) for name in given for i, at in enumerate(given[name])}
    read = [graph.read(each, cells[each.column]) for each in computation.inputs]
    graph.node("Concat", *(value for value, _missing in read), axis=1, out="x")
    missing = [is_missing for _value, is_missing in read]
    past = [flag for flag, each in zip(missing, computation.inputs, strict=True) if each.lag]
    is_blank = graph.joined("Or", past) if past else graph.joined("And", missing)
    zeros = graph.node("Mul", graph.as_number(is_blank), graph.constant(0))
    for step in computation.steps:
        graph.step(step, zeros)
    answered = _by_tensor(computation.outputs, "outputs", "classes")
    for name, places in answered.items():
        answers = [
            graph.answer(computation.outputs[at], graph.column("y", at), is_blank) for at in places
        ]
        graph.node("Concat", *answers, axis=1, out=name)

    opsets = {"": OPSET} | ({ML: ML_OPSET} if "categories" in given else {})
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "annsim",
            _declared(given, computation.columns),
            _declared(answered, computation.outputs),
            graph.constants,
        ),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid(*opset) for opset in opsets.items()],
        producer_name="annsim",
        producer_version=__version__,
        doc_string="\n".join([*computation.about, *computation.legend()]),
    )
    return model.SerializeToString()


def _by_tensor(
    columns: Sequence[ExportedInput | ExportedOutput], numbers: str, texts: str
) -> dict[str, list[int]]:
    """The indices of the columns in the tensor of numbers and in that of texts, by tensor name."""
    tensors: dict[str, list[int]] = {numbers: [], texts: []}
    for at, column in enumerate(columns):
        tensors[texts if column.classes else numbers].append(at)
    return {name: places for name, places in tensors.items() if places}


def _declared(
    tensors: dict[str, list[int]], columns: Sequence[ExportedInput | ExportedOutput]
) -> list[ValueInfoProto]:
    return [
        helper.make_tensor_value_info(
            name,
            TensorProto.STRING if columns[places[0]].classes else TensorProto.DOUBLE,
            ["rows", len(places)],
            doc_string="\n".join(columns[at].name for at in places),
        )
        for name, places in tensors.items()
    ]
