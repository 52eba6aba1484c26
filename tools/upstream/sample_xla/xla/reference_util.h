// Stands for a helper that XLA's checkout has and the wheel lacks.
#pragma once

#include <vector>

#include "absl/types/span.h"

namespace xla {

struct ReferenceUtil {
  static std::vector<float> Doubled(absl::Span<const float> values);
};

}  // namespace xla
