"""An op's attributes as plain Python values."""

import re
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

_DIMENSION_NUMBERS = {
    "#stablehlo.dot<": stablehlo.DotDimensionNumbers,
    "#stablehlo.conv<": stablehlo.ConvDimensionNumbers,
    "#stablehlo.gather<": stablehlo.GatherDimensionNumbers,
    "#stablehlo.scatter<": stablehlo.ScatterDimensionNumbers,
}
_ENUM = re.compile(r"#\w+(?:<\w+ |\.\w+<)(\w+)>")
_LISTS = (ir.ArrayAttr, ir.DenseI64ArrayAttr, ir.DenseBoolArrayAttr)
_SCALARS = (ir.BoolAttr, ir.IntegerAttr, ir.FloatAttr, ir.FlatSymbolRefAttr)


def plain(attribute: Any) -> Any:
    """Dimension numbers keep their fields. What has no plainer form becomes its text."""
    if not isinstance(attribute, ir.Attribute):
        return attribute
    if isinstance(attribute, _LISTS):
        return [plain(each) for each in attribute]
    if isinstance(attribute, _SCALARS):
        return attribute.value
    if isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes.decode(errors="replace")
    if isinstance(attribute, ir.DictAttr):
        return {each.name: plain(each.attr) for each in attribute}
    if isinstance(attribute, ir.DenseIntElementsAttr):
        return np.reshape(list(attribute), attribute.type.shape).astype(int).tolist()
    text = str(attribute)
    for start, kind in _DIMENSION_NUMBERS.items():
        if text.startswith(start):
            return kind(attribute)
    return enum[1] if (enum := _ENUM.fullmatch(text)) else text


def attributes_of(op: Any) -> dict[str, Any]:
    """All but a constant's value."""
    return {name: plain(op.attributes[name]) for name in op.attributes if name != "value"}
