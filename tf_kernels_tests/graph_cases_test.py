"""Every graph case, read back from its files: as a frozen graph on the backend, and as a TFLite model."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from absl.testing import parameterized

from opgauge.engines.tflite import Model
from opgauge.files import write_atomically
from opgauge.graphs.discovery import graph_cases
from opgauge.graphs.files import graph_files
from opgauge.graphs.freezing import FrozenCase, tensor_name
from opgauge.testing.backends import current_backend, run_on_backends
from opgauge.testing.base import BackendTestCase, main

each_case = parameterized.named_parameters([(case.name, case) for case in graph_cases()])


class GraphCaseTest(BackendTestCase):
    def on_disk(self, name, content):
        path = Path(self.create_tempdir().full_path, name)
        write_atomically(path, content)
        return path

    def assert_right(self, frozen, outputs):
        result = frozen.judge(dict(zip(frozen.output_names, outputs, strict=True)))
        self.assertEmpty(result.findings)
        self.assertGreater(result.values, 0)

    @each_case
    def test_frozen_graph(self, case):
        device = current_backend().upper()
        self.assertNotEmpty(tf.config.list_physical_devices(device), f"TensorFlow finds no {device}")
        frozen = FrozenCase(case)
        files = graph_files(frozen)
        graph_def = tf.compat.v1.GraphDef.FromString(self.on_disk("case.pb", files[".pb"]).read_bytes())
        with np.load(self.on_disk("case.npz", files[".npz"])) as arrays:
            feeds = {tensor_name(name): arrays[name] for name in case.inputs}
        with tf.Graph().as_default(), tf.device(f"/device:{device}:0"), tf.compat.v1.Session() as session:
            tf.graph_util.import_graph_def(graph_def, name="")
            self.assert_right(frozen, session.run(list(map(tensor_name, frozen.output_names)), feeds))

    @each_case
    @run_on_backends("cpu", reason="LiteRT's interpreter runs on the CPU")
    def test_tflite(self, case):
        frozen = FrozenCase(case)
        model = Model(self.on_disk("case.tflite", frozen.tflite()).read_bytes())
        self.assert_right(frozen, model.run(case.inputs))


if __name__ == "__main__":
    main()
