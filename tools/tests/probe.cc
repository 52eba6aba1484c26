// A test program for backend_tags_test.py to run. probe_test.py is its Python twin.
#include "tools/testing/test_macros.h"

namespace {

using xla::test::DeviceIs;
using xla::test::DeviceTypeIsOneOf;

class Probe : public testing::Test {};

XLA_TEST_F(Probe, test_right) { EXPECT_EQ(1 + 1, 2); }
XLA_TEST_F(Probe, test_wrong) { EXPECT_EQ(1 + 1, 3); }
XLA_TEST_F(Probe, DISABLED_ON_CPU(test_not_on_cpu)) { EXPECT_FALSE(DeviceIs(xla::test::kCpu)); }
XLA_TEST_F(Probe, DISABLED_ON_GPU(DISABLED_ON_TPU(test_only_on_cpu))) {
  EXPECT_FALSE(DeviceTypeIsOneOf({xla::test::kGpu, xla::test::kTpu}));
}

class BrokenSetUp : public testing::Test {
  void SetUp() override { FAIL(); }
};
XLA_TEST_F(BrokenSetUp, test_right) { EXPECT_EQ(1 + 1, 2); }

class Plain : public testing::Test {};
TEST_F(Plain, test_wrong) { EXPECT_EQ(1 + 1, 3); }

class Parameterized : public testing::TestWithParam<int> {};
XLA_TEST_P(Parameterized, DISABLED_ON_TPU(test_wrong)) { EXPECT_EQ(GetParam(), 0); }
INSTANTIATE_TEST_SUITE_P(Some, Parameterized, testing::Values(1, 2));

template <typename T>
class Typed : public testing::Test {};
using Types = testing::Types<int, float>;
TYPED_TEST_SUITE(Typed, Types);
XLA_TYPED_TEST(Typed, DISABLED_ON_TPU(test_wrong)) { EXPECT_EQ(TypeParam{1}, 0); }

}  // namespace

int main(int argc, char** argv) {
  return opgauge::RunBackendTests(argc, argv, [] {});
}
