"""The transform of each coded unit, to go with its line from `coding.unit_lines`.

With a transform f, centre + spread·coded is f(x) and not x. In the arrays here, the last axis is
the unit.
"""

from collections.abc import Sequence

import numpy as np

from annsim.data.coding import ColumnCoding, NumberCoding, unit_names
from annsim.data.steps.transforms import TRANSFORMS, TransformName

UnitTransforms = Sequence[TransformName | None]


def unit_transforms(codings: Sequence[ColumnCoding]) -> UnitTransforms:
    return tuple(
        coding.transform if isinstance(coding, NumberCoding) else None
        for coding in codings
        for _unit in range(coding.width)
    )


def transformed_name(name: str, transform: TransformName | None) -> str:
    """A column's name inside its transform, if it has one, such as "ln(age)"."""
    return TRANSFORMS[transform].notation.format(name) if transform else name


def transformed_names(codings: Sequence[ColumnCoding]) -> list[str]:
    """The name of each unit, inside its transform."""
    return list(map(transformed_name, unit_names(codings), unit_transforms(codings)))


def transformed_values(raw: np.ndarray, transforms: UnitTransforms) -> np.ndarray:
    """Raw values after their transforms. A value that its transform does not take is not finite."""
    return _applied(raw, transforms, is_inverse=False)


def raw_values(transformed: np.ndarray, transforms: UnitTransforms) -> np.ndarray:
    return _applied(transformed, transforms, is_inverse=True)


def _applied(values: np.ndarray, transforms: UnitTransforms, is_inverse: bool) -> np.ndarray:
    result = np.array(values, float)
    for unit, name in enumerate(transforms):
        if name is not None:
            function = TRANSFORMS[name].inverse if is_inverse else TRANSFORMS[name].forward
            with np.errstate(all="ignore"):
                result[..., unit] = function(result[..., unit])
    return result
