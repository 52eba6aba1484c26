"""Graph cases of your own: opgauge export --generators examples/graph_generators.py --output cases"""

from opgauge.graphs import GraphCaseGenerator, Tensor


class Subtract(GraphCaseGenerator):
    op = "subtract"

    def getTestCases(self):
        return {
            "sub_4d_1d": [Tensor([1, 8, 8, 3], "float32"), Tensor([3], "float32")],
            "sub_4d_mean": [Tensor([1, 8, 8, 3], "float32"), Tensor([3], "float32", [0.485, 0.456, 0.406])],
        }


class Sum(GraphCaseGenerator):
    op = "sum"
    attributes = ("axis",)

    def getTestCases(self):
        return {"sum_2d_rows": [Tensor([4, 9], "int32"), Tensor([], "int32", const_val=1)]}
