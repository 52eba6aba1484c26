"""The ways in which array libraries say that they have no kernel for a dtype."""

from opgauge.engines.refusals import Refusal

REFUSALS = (
    # NumPy.
    Refusal("TypeError", r"ufunc '\w+' not supported for the input types"),
    Refusal("TypeError", r"No loop matching the specified signature"),
    Refusal("UFuncTypeError", r"ufunc '\w+' did not contain a loop"),
    Refusal("TypeError", r"array type \w+ is unsupported in linalg"),
    Refusal("TypeError", r"invalid data type for einsum"),
    # array-api-strict.
    Refusal("TypeError", r"Only .* dtypes are allowed in \w+"),
    Refusal("TypeError", r"The Array API standard stipulates"),
    Refusal("ValueError", r"min must be less than or equal to max"),
    # MLX starts each with the op's name in brackets.
    Refusal(
        "ValueError", r"\[[\w:]+\] (Only \w+ types are supported|Not supported for|Received empty array)"
    ),
    Refusal("ValueError", r"\[[\w:]+\] Cannot \w+ reduce zero size array"),
    # PyTorch.
    Refusal("RuntimeError", r"\w+ is not implemented for tensors with|\w+\(\): does not support \w+ input"),
    Refusal("TypeError", r"polygamma\(\): argument 'n' \(position 1\) must be int"),
)
