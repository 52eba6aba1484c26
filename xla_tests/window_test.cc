// Reduce-window, and select-and-scatter, which is its gradient.
#include "xla_tests/typed_test.h"

namespace xla {
namespace {

const auto kDtypes = testing::Values(opgauge::kInt32, opgauge::kBfloat16, opgauge::kFloat);

using ReduceWindowTest = TypedTest;
INSTANTIATE_TEST_SUITE_P(, ReduceWindowTest, kDtypes, XlaDtypeName);

TEST_P(ReduceWindowTest, MaxOfNegativeNumbersIgnoresThePadding) {
  Expect(ReduceWindow(Array({5}, {-5, -1, -4, -3, -2}), Array({}, {Bottom()}), OnScalars(Max), {2}, {2},
                      Padding::kSame),
         Of({3}, {-1, -3, -2}));
}
TEST_P(ReduceWindowTest, RunningSum) {
  Expect(ReduceWindowWithGeneralPadding(Array({4}, {1, 2, 3, 4}), Array({}, {0}), OnScalars(Add), {4}, {1},
                                        {}, {}, {{3, 0}}),
         Of({4}, {1, 3, 6, 10}));
}
TEST_P(ReduceWindowTest, ALongRunningSum) {
  Check(ReduceWindowWithGeneralPadding(Array({2, 131}), Array({}, {0}), OnScalars(Add), {1, 131}, {1, 1}, {},
                                       {}, {{0, 0}, {130, 0}}));
}
TEST_P(ReduceWindowTest, Pooling) {
  Check(ReduceWindow(Array({2, 9, 8, 17}), Array({}, {Bottom()}), OnScalars(Max), {1, 3, 3, 1}, {1, 2, 2, 1},
                     Padding::kSame));
}
TEST_P(ReduceWindowTest, BothDilationsAndUnevenPadding) {
  Check(ReduceWindowWithGeneralPadding(Array({6, 7}), Array({}, {0}), OnScalars(Add), {2, 3}, {3, 1}, {2, 1},
                                       {3, 2}, {{2, 0}, {1, 3}}));
}

class SelectAndScatterTest : public TypedTest {
 protected:
  XlaOp ToMaxima(XlaOp operand, Dimensions window, Dimensions strides, Padding padding, XlaOp source) {
    return SelectAndScatter(operand, OnScalars(Ge), window, strides, padding, source, Array({}, {0}),
                            OnScalars(Add));
  }
};
INSTANTIATE_TEST_SUITE_P(, SelectAndScatterTest, kDtypes, XlaDtypeName);

TEST_P(SelectAndScatterTest, OverlappingWindowsAddUp) {
  Expect(ToMaxima(Array({5}, {1, 2, 9, 3, 4}), {3}, {2}, Padding::kValid, Array({2}, {10, 20})),
         Of({5}, {0, 0, 30, 0, 0}));
}
TEST_P(SelectAndScatterTest, ATieGoesToTheFirst) {
  Expect(ToMaxima(Array({4}, {7, 7, 5, 5}), {2}, {2}, Padding::kValid, Array({2}, {10, 20})),
         Of({4}, {10, 0, 20, 0}));
}
TEST_P(SelectAndScatterTest, ThePaddingIsNeverSelected) {
  Expect(ToMaxima(Array({3}, {-3, -2, -1}), {2}, {2}, Padding::kSame, Array({2}, {10, 20})),
         Of({3}, {0, 10, 20}));
}
TEST_P(SelectAndScatterTest, GradientOfPooling) {
  Check(ToMaxima(Array({2, 9, 8, 3}), {1, 3, 3, 1}, {1, 2, 2, 1}, Padding::kSame, Array({2, 5, 4, 3})));
}

}  // namespace
}  // namespace xla
