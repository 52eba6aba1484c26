"""An engine of your own. From this folder: opgauge run --engine class:tiny_engine.TinyEngine"""

import numpy as np

from opgauge.engines.base import Engine, Unsupported

KERNELS = {
    "add": np.add,
    "multiply": np.multiply,
    # A common shortcut. opgauge will tell how much it costs.
    "exp": lambda x: np.exp2(x * np.float32(1.442695)),
}


def kernel(name):
    if name not in KERNELS:
        raise Unsupported(f"no kernel for {name}")
    return KERNELS[name]


class TinyEngine(Engine):
    def versions(self):
        return {"tiny": "1.0"}

    def compile(self, calls):
        # An engine gets one call at a time, unless it sets `batches`.
        (call,) = calls
        function = call.function(kernel)

        def program(arguments):
            operands = call.bind(arguments[0], np.asarray)
            if any(operand.dtype != np.float32 for operand in operands):
                raise Unsupported("this device has float32 only")
            return [function(*operands)]

        return program
