// Scatter. Where indices repeat, the order of the updates does not matter to the combiner.
#include "xla_tests/typed_test.h"

namespace xla {
namespace {

class ScatterTest : public TypedTest {
 protected:
  // Each index names a row.
  template <typename Index = int32_t>
  XlaOp IntoRows(BinaryOp combine, XlaOp operand, std::vector<Index> rows, XlaOp updates) {
    ScatterDimensionNumbers numbers;
    numbers.add_update_window_dims(1);
    numbers.add_inserted_window_dims(0);
    numbers.add_scatter_dims_to_operand_dims(0);
    numbers.set_index_vector_dim(1);
    return Scatter(operand, ConstantR1<Index>(&b_, rows), updates, OnScalars(combine), numbers);
  }

  static XlaOp Replace(XlaOp, XlaOp update, Dimensions) { return Copy(update); }
};
INSTANTIATE_TEST_SUITE_P(, ScatterTest, testing::Values(opgauge::kInt8, opgauge::kHalf, opgauge::kFloat),
                         XlaDtypeName);

TEST_P(ScatterTest, ReplacesRows) {
  Expect(IntoRows(Replace, Array({3, 2}, {9}), {2, 0}, Array({2, 2}, {1, 2, 3, 4})),
         Of({3, 2}, {3, 4, 9, 9, 1, 2}));
}
TEST_P(ScatterTest, RepeatedIndicesAllCount) {
  Expect(IntoRows(Mul, Array({2, 1}, {2}), {1, 1, 1}, Array({3, 1}, {2, 3, 4})), Of({2, 1}, {2, 48}));
}
TEST_P(ScatterTest, DropsWhatIsOutOfRange) {
  Expect(
      IntoRows<int64_t>(Add, Array({2, 1}, {1}), {-1, 2, 0, int64_t{1} << 32}, Array({4, 1}, {2, 4, 8, 16})),
      Of({2, 1}, {9, 1}));
}
TEST_P(ScatterTest, NoUpdateChangesNothing) {
  Expect(IntoRows(Add, Array({2, 1}, {5, 6}), {}, Array({0, 1})), Of({2, 1}, {5, 6}));
}
TEST_P(ScatterTest, ManyUpdatesByUnsignedIndices) {
  std::vector<uint8_t> rows;
  for (int i = 0; i < 300; ++i) rows.push_back(i * 7 % 211);
  Check(IntoRows(Max, Array({200, 17}), rows, Array({300, 17})));
}

using ScatterTextTest = ClientLibraryTestBase;

TEST_F(ScatterTextTest, WindowsThatOverlapAndOverhang) {
  EXPECT_TRUE(RunAndCompare(R"(
    add {
      a = s32[] parameter(0)
      b = s32[] parameter(1)
      ROOT sum = s32[] add(a, b)
    }
    ENTRY main {
      operand = s32[12,14] parameter(0)
      corners = s32[2,40] parameter(1)
      updates = s32[3,40,2] parameter(2)
      ROOT result = s32[12,14] scatter(operand, corners, updates), update_window_dims={0,2},
          inserted_window_dims={}, scatter_dims_to_operand_dims={1,0}, index_vector_dim=0, to_apply=add
    })",
                            std::nullopt));
}

TEST_F(ScatterTextTest, TwoOperandsWithABatchDimension) {
  EXPECT_TRUE(RunAndCompare(R"(
    add_and_max {
      a = s32[] parameter(0)
      x = f32[] parameter(1)
      b = s32[] parameter(2)
      y = f32[] parameter(3)
      ROOT both = (s32[], f32[]) tuple(add(a, b), maximum(x, y))
    }
    ENTRY main {
      counts = s32[3,16] parameter(0)
      peaks = f32[3,16] parameter(1)
      indices = s32[3,20] parameter(2)
      more = s32[3,20] parameter(3)
      values = f32[3,20] parameter(4)
      ROOT result = (s32[3,16], f32[3,16]) scatter(counts, peaks, indices, more, values),
          update_window_dims={}, inserted_window_dims={1}, scatter_dims_to_operand_dims={1},
          input_batching_dims={0}, scatter_indices_batching_dims={0}, index_vector_dim=2, to_apply=add_and_max
    })",
                            std::nullopt));
}

}  // namespace
}  // namespace xla
