// In the CUDA wheel, the registered GPU kernels of these ops are the ones from MLIR. This needs no GPU.
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorflow/core/framework/kernel_def.pb.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tf_kernels_tests/mlir_generated_ops.h"

namespace opgauge {
namespace {

namespace tf = tensorflow;

// The class that the registry picks for each of the op's kernels on a device, by that kernel's first dtypes.
std::vector<std::string> KernelClasses(const std::string& op, const std::string& device_type) {
  std::vector<std::string> classes;
  const tf::KernelList kernels = tf::GetRegisteredKernelsForOp(op);
  for (const tf::KernelDef& kernel : kernels.kernel()) {
    if (kernel.device_type() != device_type) continue;
    tf::NodeDef node;
    node.set_op(op);
    for (const auto& constraint : kernel.constraint()) {
      tf::AddNodeAttr(constraint.name(), constraint.allowed_values().list().type(0), &node);
    }
    node.mutable_attr()->try_emplace("_kernel").first->second.set_s(kernel.label());
    EXPECT_EQ(tf::FindKernelDef(tf::DeviceType(device_type), node, nullptr, &classes.emplace_back()),
              absl::OkStatus());
  }
  return classes;
}

using CudaRegistryTest = testing::TestWithParam<const char*>;
INSTANTIATE_TEST_SUITE_P(, CudaRegistryTest, testing::ValuesIn(kMlirGeneratedOps),
                         [](const auto& info) { return info.param; });

TEST_P(CudaRegistryTest, ResolvesToMlirKernelsOnTheGpuAlone) {
  const std::string mlir = std::string("Mlir") + GetParam();
  EXPECT_THAT(KernelClasses(GetParam(), "GPU"),
              testing::Contains(testing::MatchesRegex(mlir + "GPUDT_.*Op")));
  EXPECT_THAT(KernelClasses(GetParam(), "CPU"), testing::Each(testing::Not(testing::HasSubstr(mlir))));
}

}  // namespace
}  // namespace opgauge
