// An upgrade that registers a new dtype fails here, until that dtype has its tests.
#include <set>

#include "tf_kernels_tests/fixture/kernel_tests.h"
#include "tf_kernels_tests/mlir_generated_ops.h"

namespace opgauge {
namespace {

class KernelCoverageTest : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, KernelCoverageTest, testing::ValuesIn(kMlirGeneratedOps),
                         [](const auto& info) { return info.param; });

XLA_TEST_P(KernelCoverageTest, EveryRegisteredDtypeHasTests) {
  std::optional<KernelCheck> check;
  std::set<std::string> tested;
  for (const KernelCheck& declared : DeclaredKernelChecks()) {
    if (declared.op != GetParam()) continue;
    check = declared;
    tested.insert(declared.dtype.numpy_name);
  }
  ASSERT_TRUE(check) << "the op has no tests";
  if (check->config.input_attribute.empty()) return;  // It has just the one dtype.
  for (const Dtype& dtype : kNumbersAndBool) {
    check->dtype = dtype;
    EXPECT_TRUE(tested.count(dtype.numpy_name) || !RegisteredKernels().HasKernel(check->node()))
        << dtype.numpy_name << " has a kernel and no tests";
  }
}

}  // namespace
}  // namespace opgauge
