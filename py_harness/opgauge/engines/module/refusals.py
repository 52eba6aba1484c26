"""The ways in which array libraries say that they have no kernel for a dtype."""

from opgauge.engines.refusals import Refusal

REFUSALS = (
    # NumPy.
    Refusal("TypeError", r"ufunc '\w+' not supported for the input types"),
    Refusal("TypeError", r"No loop matching the specified signature"),
    Refusal("UFuncTypeError", r"ufunc '\w+' did not contain a loop"),
    Refusal("TypeError", r"array type \w+ is unsupported in linalg"),
    # array-api-strict.
    Refusal("TypeError", r"Only .* dtypes are allowed in \w+"),
)
