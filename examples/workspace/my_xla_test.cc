#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

using MyTest = ClientLibraryTestBase;

TEST_F(MyTest, AddsAScalar) {
  XlaBuilder builder(TestName());
  Add(ConstantR1<float>(&builder, {1, 2}), ConstantR0<float>(&builder, 10));
  ComputeAndCompareR1<float>(&builder, {11, 12}, {});
}

// my.manifest says where this is known to fail.
TEST_F(MyTest, KeepsASubnormal) {
  XlaBuilder builder(TestName());
  Mul(ConstantR0<float>(&builder, 0x1p-126f), ConstantR0<float>(&builder, 0.5f));
  ComputeAndCompareR0<float>(&builder, 0x1p-127f, {});
}

}  // namespace
}  // namespace xla
