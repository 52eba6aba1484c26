"""The ways in which TensorFlow says that it has no kernel, or no gradient."""

import re

import tensorflow as tf

from opgauge.engines.refusals import Refusal, is_refusal

# Before its own words, an error names the node that it came from.
_NODE = r"(\{\{[^}]*\}\}:? ?)*"
_REFUSALS = (
    Refusal("UnimplementedError", ""),
    Refusal(
        "NotFoundError", _NODE + r"(Could not find (valid )?device for node|No registered '\w+' OpKernel)"
    ),
    Refusal(
        "InvalidArgumentError", _NODE + r"Value for attr '\w+' of \w+ is not in the list of allowed values"
    ),
    Refusal(
        "InvalidArgumentError", r"cannot compute \w+ as input #\d+\(zero-based\) was expected to be a bool"
    ),
    Refusal("InvalidArgumentError", _NODE + r"No OpKernel was registered to support Op"),
    Refusal("InvalidArgumentError", r"Detected unsupported operations when trying to compile graph"),
    # With oneDNN off, as it is by default on a CPU without AVX-512.
    Refusal("InvalidArgumentError", _NODE + r"CPU implementation of \w+ currently only supports"),
    Refusal("InvalidArgumentError", _NODE + r"Gradients for grouped convolutions are not supported on CPU"),
    Refusal("InvalidArgumentError", _NODE + r"Conv2DCustomBackprop\w+ only supports NHWC"),
    # On a GPU, with soft placement off.
    Refusal("InvalidArgumentError", r"Could not satisfy device specification"),
    Refusal(
        "InvalidArgumentError", r"Cannot assign a device for operation .*(no supported kernel|no kernel)"
    ),
    Refusal("TypeError", r"Value passed to parameter '\w+' has DataType \w+ not in list of allowed values"),
    Refusal("TypeError", r"Input '\w+' of '\w+' Op has type \w+ that does not match expected type of bool"),
    Refusal("TypeError", r"Invalid dtype \S+ in \S+ Expected one of"),
    Refusal("TypeError", r"Error while casting from dtype .* Cast \w+ to \w+ is not supported"),
    Refusal("TypeError", r"\w+ must be a (floating point|numeric) tensor|Expected numeric"),
    Refusal("ValueError", r"Tensor conversion requested dtype bool for Tensor with dtype"),
    Refusal("LookupError", r"No gradient defined for operation|gradient registry has no entry for"),
)
# A graph's error wraps the kernel's in a Python stack, and has it on the last line.
_GRAPH_ERROR = re.compile(r"Graph execution error:.*\n(?!\s)(.+)", re.DOTALL)
# So does an error that passes through AutoGraph, as in `tf.vectorized_map`.
_IN_USER_CODE = re.compile(r"in user code:.*?\n    (\w+): ([^\n]*)", re.DOTALL)


def is_tensorflow_refusal(error: Exception) -> bool:
    if isinstance(error, tf.errors.OpError) and (wrapped := _GRAPH_ERROR.match(error.message)):
        error = type(error)(None, None, wrapped[1])
    elif wrapped := _IN_USER_CODE.match(str(error)):
        return any(wrapped[1] == name and re.match(opening, wrapped[2]) for name, opening in _REFUSALS)
    return is_refusal(error, _REFUSALS)
