"""`Value`, the immutable and validated base class of networks, tables, rules and projects."""

import base64
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)

from annsim.errors import InputError
from annsim.i18n import _

LARGEST_PLAIN_ARRAY = 10_000  # a file holds a larger array as base64, not as lists
# Text is ten times as slow as base64, so after this many numbers only short arrays stay readable.
MOST_PLAIN_NUMBERS, SHORT_ARRAY = 200_000, 100
BYTES_PER_CHUNK = 3 * 2**18  # a multiple of 3, so no chunk but the last is padded


class Value(BaseModel):
    """An immutable record whose fields are validated.

    To change a field, make a copy with `but`. The copy shares whatever is unchanged.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked(**(self.fields() | changes))

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        """Build a value from a user's input. Raises an `InputError` that says what is invalid."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(first_error_sentence(error)) from None

    def as_document(self) -> dict[str, Any]:
        """The value as a dictionary for JSON, with its large arrays packed under "arrays"."""
        store = ArrayStore()
        document = self.model_dump(context=store)
        return document | {"arrays": [PackedArray.pack(each).model_dump() for each in store.arrays]}

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        """Rebuild a value from the dictionary that `as_document` returned."""
        fields = dict(document)
        arrays = [PackedArray.model_validate(each).unpack() for each in fields.pop("arrays", [])]
        return cls.model_validate(fields, context=ArrayStore(arrays))

    def fields(self) -> dict[str, Any]:
        """Each field's value by name, with nothing copied or converted."""
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and are_same(self.fields(), other.fields())
        )

    __hash__ = None  # type: ignore[assignment]


def are_same(first: Any, second: Any) -> bool:
    """Whether two objects are equal, comparing arrays by content and taking NaN as equal to NaN."""
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second, equal_nan=True)
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(are_same(first[k], second[k]) for k in first)
    return bool(first == second)


def first_error_sentence(error: ValidationError) -> str:
    """The first of pydantic's validation errors, as a sentence for the user."""
    problem = error.errors(include_url=False)[0]
    context = problem.get("ctx", {})
    if isinstance(context.get("error"), InputError):
        return str(context["error"])
    sentences = {
        "greater_than": _("{name} must be above {gt}."),
        "greater_than_equal": _("{name} must be at least {ge}."),
        "less_than": _("{name} must be below {lt}."),
        "less_than_equal": _("{name} must be at most {le}."),
        "literal_error": _("{name} must be {expected}."),
        "float_parsing": _("{name} must be a number."),
        "finite_number": _("{name} must be a finite number."),
        "int_parsing": _("{name} must be a whole number."),
        "int_from_float": _("{name} must be a whole number."),
        "float_type": _("{name} must be a number."),
        "int_type": _("{name} must be a whole number."),
        "bool_parsing": _("{name} must be true or false."),
        "missing": _("{name} is missing."),
    }
    sentence = sentences.get(problem["type"], _("{name} is not valid: {detail}."))
    name = ".".join(str(part) for part in problem["loc"])
    bounds = {key: f"{bound:g}" for key, bound in context.items() if isinstance(bound, float)}
    if "expected" in context:  # pydantic lists the choices in English: 'a', 'b' or 'c'
        bounds["expected"] = str(context["expected"]).replace(" or ", _(" or "))
    return sentence.format_map(context | bounds | {"name": name, "detail": problem["msg"]})


class ArrayStore:
    """The large arrays of one file. Each is stored once, however many values share it."""

    def __init__(self, arrays: list[np.ndarray] | None = None, takes_all: bool = False) -> None:
        self.arrays, self._takes_all = arrays or [], takes_all
        self._places: dict[int, int] = {}  # index in `arrays`, by the array's id()
        self._n_plain = 0

    def place_for(self, array: np.ndarray) -> int | None:
        """The array's index in the store, or None if it is to be written out as lists."""
        longest = LARGEST_PLAIN_ARRAY if self._n_plain < MOST_PLAIN_NUMBERS else SHORT_ARRAY
        # JSON's lists can show neither an infinity nor the shape of an empty matrix.
        has_shape = array.size > 0 or array.ndim == 1
        is_short = array.size <= longest and not self._takes_all
        if is_short and has_shape and not np.isinf(array).any():
            self._n_plain += array.size
            return None
        if id(array) not in self._places:
            self._places[id(array)] = len(self.arrays)
            self.arrays.append(array)
        return self._places[id(array)]


class PackedArray(BaseModel):
    """A large array in a file: little-endian bytes, row by row, as chunks of base64."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    dtype: Annotated[str, WithJsonSchema({"enum": ["<f8", "<i8", "|i1", "|b1"]})]
    shape: tuple[int, ...]
    base64: list[str]

    @classmethod
    def pack(cls, array: np.ndarray) -> Self:
        raw = array.astype(array.dtype.newbyteorder("<"), copy=False).reshape(-1).view(np.uint8)
        starts = range(0, raw.size, BYTES_PER_CHUNK)
        chunks = [base64.b64encode(raw[i : i + BYTES_PER_CHUNK].data).decode() for i in starts]
        return cls(dtype=array.dtype.newbyteorder("<").str, shape=array.shape, base64=chunks)

    def unpack(self) -> np.ndarray:
        if self.dtype not in ("<f8", "<i8", "|i1", "|b1"):
            raise ValueError(f"unknown dtype {self.dtype}")
        raw = b"".join(base64.b64decode(chunk, validate=True) for chunk in self.base64)
        return np.frombuffer(raw, self.dtype).reshape(self.shape)


def read_only(array: np.ndarray) -> np.ndarray:
    """Mark an array as read-only and return it, so that a value can hold it without a copy."""
    array.flags.writeable = False
    return array


def _validator(dtype: type, dimensions: int) -> PlainValidator:
    """A validator that turns its input into a read-only array of this type and dimension."""

    def validate(given: Any, info: ValidationInfo) -> np.ndarray:
        try:
            if isinstance(given, dict) and isinstance(info.context, ArrayStore):
                # The dtype is never converted, or each reference to a shared array would copy it.
                stored = info.context.arrays[given["array"]]
                given = stored.astype(dtype, casting="equiv", copy=False)
            shareable = isinstance(given, np.ndarray) and not given.flags.writeable
            array: np.ndarray = np.array(given, dtype, copy=None if shareable else True, order="C")
        except (TypeError, LookupError, OverflowError) as error:
            raise ValueError("not an array of numbers") from error
        if array.ndim != dimensions:
            raise ValueError(f"expected {dimensions} dimensions, found {array.ndim}")
        return read_only(array)

    return PlainValidator(validate)


def _serialise(array: np.ndarray, info: SerializationInfo) -> Any:
    store = info.context
    if isinstance(store, ArrayStore) and (place := store.place_for(array)) is not None:
        return {"array": place}
    if not np.isnan(array).any():
        return array.tolist()
    return np.where(np.isnan(array), None, array).tolist()  # type: ignore[call-overload]


_AS_JSON = PlainSerializer(_serialise)
_SCHEMA = WithJsonSchema(
    {
        "description": "Nested lists, with null for a missing number, or an index into `arrays`.",
        "anyOf": [
            {"type": "array"},
            {
                "type": "object",
                "properties": {"array": {"type": "integer", "minimum": 0}},
                "required": ["array"],
            },
        ],
    }
)

Numbers = Annotated[np.ndarray, _validator(np.float64, 1), _AS_JSON, _SCHEMA]
NumberRows = Annotated[np.ndarray, _validator(np.float64, 2), _AS_JSON, _SCHEMA]
Integers = Annotated[np.ndarray, _validator(np.int64, 1), _AS_JSON, _SCHEMA]
SmallIntegers = Annotated[np.ndarray, _validator(np.int8, 1), _AS_JSON, _SCHEMA]
FlagRows = Annotated[np.ndarray, _validator(np.bool_, 2), _AS_JSON, _SCHEMA]


def slider(lowest: float, highest: float) -> dict[str, Any]:
    """The mark, for a field's `json_schema_extra`, that offers a slider over its usual values.

    The slider is logarithmic if they are all positive.
    """
    return {"slider": [lowest, highest]}


def is_main_setting(marks: object) -> bool:
    """Whether a field's `json_schema_extra` offers a slider, and does not mark it as advanced."""
    return isinstance(marks, Mapping) and "slider" in marks and not marks.get("advanced")
