// Convolutions of 1 to 3 spatial dimensions.
#include "xla_tests/typed_test.h"

namespace xla {
namespace {

struct Conv {
  std::vector<int64_t> strides;
  std::vector<std::pair<int64_t, int64_t>> padding;
  std::vector<int64_t> input_dilation = {}, kernel_dilation = {};
  int64_t feature_groups = 1, batch_groups = 1;

  // The input is batch, feature and space; the kernel is output feature, input feature and space.
  XlaOp Of(XlaOp input, XlaOp kernel) const {
    return ConvGeneralDilated(input, kernel, strides, padding, input_dilation, kernel_dilation,
                              XlaBuilder::CreateDefaultConvDimensionNumbers(strides.size()), feature_groups,
                              batch_groups);
  }
};

using ConvolutionTest = TypedTest;
INSTANTIATE_TEST_SUITE_P(, ConvolutionTest,
                         testing::Values(opgauge::kInt32, opgauge::kHalf, opgauge::kFloat, opgauge::kDouble),
                         XlaDtypeName);

TEST_P(ConvolutionTest, DoesNotFlipItsKernel) {
  Expect(Conv{{1}, {{0, 0}}}.Of(Array({1, 1, 4}, {1, 2, 3, 4}), Array({1, 1, 2}, {10, 1})),
         Of({1, 1, 3}, {12, 23, 34}));
}
TEST_P(ConvolutionTest, PadsAfterDilatingTheInput) {
  Expect(Conv{{1}, {{1, -1}}, {2}}.Of(Array({1, 1, 3}, {1, 2, 3}), Array({1, 1, 2}, {10, 1})),
         Of({1, 1, 4}, {1, 10, 2, 20}));
}

TEST_P(ConvolutionTest, SameSize) {
  Check(Conv{{1, 1}, {{1, 1}, {1, 1}}}.Of(Array({2, 17, 9, 8}), Array({33, 17, 3, 3})));
}
TEST_P(ConvolutionTest, StridesAndUnevenPadding) {
  Check(Conv{{2, 3}, {{0, 2}, {-1, 1}}}.Of(Array({2, 3, 9, 10}), Array({4, 3, 3, 2})));
}
TEST_P(ConvolutionTest, BothDilations) {
  Check(Conv{{1, 2}, {{2, 2}, {1, 0}}, {2, 3}, {3, 2}}.Of(Array({1, 2, 5, 4}), Array({3, 2, 2, 3})));
}
TEST_P(ConvolutionTest, ThreeDimensions) {
  Check(Conv{{1, 2, 1}, {{1, 0}, {0, 0}, {1, 1}}}.Of(Array({2, 2, 4, 5, 3}), Array({3, 2, 2, 3, 2})));
}
TEST_P(ConvolutionTest, FeatureGroupsAndDepthwise) {
  Check(Conv{{1}, {{1, 1}}, {}, {}, /*feature_groups=*/2}.Of(Array({2, 6, 7}), Array({4, 3, 3})));
  Check(Conv{{1, 1}, {{1, 1}, {0, 0}}, {}, {}, /*feature_groups=*/5}.Of(Array({2, 5, 6, 4}),
                                                                        Array({10, 1, 3, 2})));
}
TEST_P(ConvolutionTest, BatchGroups) {
  Check(Conv{{1}, {{0, 0}}, {}, {}, 1, /*batch_groups=*/2}.Of(Array({4, 3, 6}), Array({6, 3, 2})));
}
TEST_P(ConvolutionTest, AKernelLargerThanItsInputGivesNothing) {
  Expect(Conv{{1}, {{0, 0}}}.Of(Array({1, 1, 2}), Array({1, 1, 3})), Of({1, 1, 0}, {0}));
}

using ConvolutionTextTest = ClientLibraryTestBase;

TEST_F(ConvolutionTextTest, FeaturesLastAReversedKernelAndAWiderResult) {
  EXPECT_TRUE(RunAndCompare(R"(ENTRY main {
      x = s8[2,7,6,5] parameter(0)
      kernel = s8[3,2,5,4] parameter(1)
      ROOT y = s32[2,5,5,4] convolution(x, kernel), window={size=3x2 rhs_reversal=1x0},
          dim_labels=b01f_01io->b01f
    })",
                            std::nullopt));
}

}  // namespace
}  // namespace xla
