#include "xla/reference_util.h"

namespace xla {

std::vector<float> ReferenceUtil::Doubled(absl::Span<const float> values) {
  std::vector<float> doubled;
  for (const float value : values) doubled.push_back(2 * value);
  return doubled;
}

}  // namespace xla
