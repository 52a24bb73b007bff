"""A model as an ONNX graph, in float64, with the sample as each tensor's first axis."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from annsim import __version__
from annsim.data.column import Spellings, plain
from annsim.export.expression.computation import Computation, ExportedOutput
from annsim.export.expression.preparation import UNSEEN, ExportedCell, ExportedColumn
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
    Op.POWER: "Pow",
    Op.FULL_EXP: "Exp",
    Op.LOG: "Log",
    Op.SQRT: "Sqrt",
    Op.ABS: "Abs",
    Op.SIGN: "Sign",
    Op.FLOOR: "Floor",
    Op.SIN: "Sin",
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
            case Op.MISSING, ():
                return self.constant([[np.nan]])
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
        if op in _NODES:
            return self.node(_NODES[op], *parts)
        return self._condition(op, parts) or self._function(op, *parts)

    def _condition(self, op: Op, parts: list[str]) -> str | None:
        """The tensor of an operation on conditions or missing values, or None for any other."""
        match op:
            case Op.IF:
                return self.node(
                    "Where", self.node("Greater", parts[0], self.constant(0)), *parts[1:]
                )
            case Op.ALL:
                return self.joined("Mul", parts)
            case Op.UNEQUAL:
                return self.as_number(self.node("Not", self.node("Equal", *parts)))
            case Op.PRESENT:
                return self.as_number(self.node("Not", self.node("IsNaN", *parts)))
            case Op.ANY_PRESENT:
                return self._applied(Op.LARGEST, [self._applied(Op.PRESENT, parts)])
            case Op.FINITE:
                size = self.node("Abs", *parts)
                return self.as_number(self.node("Less", size, self.constant(np.inf)))
        return None

    def _function(self, op: Op, x: str, divisor: str = "") -> str:
        """The tensor of a function that ONNX lacks, or that onnxruntime has only in float32."""
        node, call = self.node, self._function
        zero, one, two = map(self.constant, (0, 1, 2))
        match op:
            case Op.MODULO:
                rest = node("Mod", x, divisor, fmod=1)
                has_other_sign = node("Less", node("Mul", rest, node("Sign", divisor)), zero)
                return node("Where", has_other_sign, node("Add", rest, divisor), rest)
            case Op.LOG10:  # as exact as the others at a power of 10, where floor tells
                log = node("Div", node("Log", x), self.constant(np.log(10)))
                whole = node("Floor", node("Add", log, self.constant(0.5)))
                is_power = node("Equal", node("Pow", self.constant(10), whole), x)
                return node("Where", is_power, whole, log)
            case Op.COS:  # 1 − 2 sin²(x/2)
                half = node("Sin", node("Div", x, two))
                return node("Sub", one, self.joined("Mul", [two, half, half]))
            case Op.TAN:
                return node("Div", node("Sin", x), call(Op.COS, x))
            case Op.COSH:
                return node("Div", node("Add", node("Exp", x), node("Exp", node("Neg", x))), two)
            case Op.SINH:
                return node("Mul", node("Tanh", x), call(Op.COSH, x))
            case Op.ATAN:  # from a guess g in float32, by tan(θ − g) ≈ θ − g
                guess = self.as_number(node("Atan", node("Cast", x, to=TensorProto.FLOAT)))
                sin, cos = node("Sin", guess), call(Op.COS, guess)
                rise = node("Sub", node("Mul", x, cos), sin)
                return node("Add", guess, node("Div", rise, node("Add", cos, node("Mul", x, sin))))
            case Op.ASIN:  # 2 atan(x / (1 + √(1 − x²)))
                cos = node("Sqrt", node("Mul", node("Sub", one, x), node("Add", one, x)))
                return node("Mul", two, call(Op.ATAN, node("Div", x, node("Add", one, cos))))
        assert op is Op.ACOS
        return node("Sub", self.constant(np.pi / 2), call(Op.ASIN, x))

    def read(self, cell: ExportedCell, column: str) -> str:
        """The tensor of a cell's value in r."""
        if cell.lag:
            before = [[""] if cell.labels else [np.nan]] * cell.lag
            padding = self.constant(before, object if cell.labels else np.float64)
            padded = self.node("Concat", padding, column, axis=0)
            column = self.node("Slice", padded, self.integers(0), self.integers(-cell.lag))
        if not cell.labels:
            return column
        # ONNX cannot fold letter case without a locale, so the usual spellings are listed.
        labels = Spellings(cell.labels)
        places = {
            spelling: index + 1
            for spell in (str.title, str.capitalize, str.upper, str.lower, plain, str)
            for spelling in map(spell, cell.labels)
            if (index := labels.place_of(spelling)) is not None
        } | {"": 0}
        place = self.as_number(
            self.node(
                "LabelEncoder",
                column,
                domain=ML,
                keys_strings=list(places),
                values_int64s=list(places.values()),
                default_int64=int(UNSEEN),
            )
        )
        is_missing = self.node("Equal", place, self.constant(0))
        return self.node("Where", is_missing, self.constant(np.nan), place)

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
    read = [graph.read(cell, cells[cell.column]) for cell in computation.cells]
    graph.node("Concat", *read, axis=1, out="r")
    zeros = graph.node("Mul", graph.as_number(graph.node("IsNaN", read[0])), graph.constant(0))
    for step in computation.steps:
        graph.step(step, zeros)
    is_blank = graph.node("Equal", "ready", graph.constant(0))
    answered = _by_tensor(computation.outputs, "outputs", "classes")
    for name, places in answered.items():
        answers = [
            graph.answer(computation.outputs[at], graph.column("y", at), is_blank) for at in places
        ]
        graph.node("Concat", *answers, axis=1, out=name)
    extra = computation.detail_steps[-1]
    graph.node("Where", is_blank, graph.constant(np.nan), extra.name, out="details")
    details = [ExportedOutput(name) for name in computation.details]

    opsets = {"": OPSET} | ({ML: ML_OPSET} if "categories" in given else {})
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "annsim",
            _declared(given, computation.columns),
            [
                *_declared(answered, computation.outputs),
                *_declared({"details": list(range(extra.size))}, details),
            ],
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
    columns: Sequence[ExportedColumn | ExportedOutput], numbers: str, texts: str
) -> dict[str, list[int]]:
    """The indices of the columns in the tensor of numbers and in that of texts, by tensor name."""
    tensors: dict[str, list[int]] = {numbers: [], texts: []}
    for at, column in enumerate(columns):
        tensors[texts if column.classes else numbers].append(at)
    return {name: places for name, places in tensors.items() if places}


def _declared(
    tensors: dict[str, list[int]], columns: Sequence[ExportedColumn | ExportedOutput]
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
