#include "tools/numerics/inputs.h"

#include <algorithm>
#include <cmath>

namespace opgauge {
namespace {

constexpr size_t kMostCombinations = 5000;

Values WithNegatives(const Values& magnitudes) {
  Values values;
  for (Number magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude.real()});
  return values;
}

Values Typical(const Dtype& dtype) {
  if (dtype.kind == Dtype::kBoolean) return {0, 1, 1, 1, 0, 0, 1};
  if (!dtype.is_inexact()) return {7, -3, 0, 1, 100, -18, 2, -1, 45, 9, -64, 3, 12, -7, 127, 5, -100, 31, 6};
  return {0.7L, -1.3L, 2,    0,     -0.1L, 5.6L,  -9.2L,  0.35L, 1,    -0.55L, 3.25L, -4.4L,
          0.9L, -1,    7.5L, 0.02L, -2.7L, 1.75L, -0.85L, 10.5L, 0.5L, -6.3L,  1.1L};
}

Values TypicalWhere(const Dtype& dtype, bool keep(Real)) {
  Values kept;
  for (Number value : Listed(Typical(dtype))(dtype.part())) {
    if (keep(value.real())) kept.push_back(value);
  }
  return dtype.is_complex() ? ComplexFrom(kept, {kept.rbegin(), kept.rend()}) : kept;
}

// For a complex dtype, every pair of parts.
Values EdgesFrom(const Dtype& dtype, const Values& parts) {
  const Values values = Listed(parts)(dtype.part());
  if (!dtype.is_complex()) return values;
  const Columns pairs = Combinations({values, values});
  return ComplexFrom(pairs[0], pairs[1]);
}

}  // namespace

Values DefaultInput(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real) { return true; });
}

Values NonZero(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real x) { return x != 0; });
}

Values AboveZero(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real x) { return x > 0; });
}

Values AtLeastZero(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real x) { return x >= 0; });
}

Values AtLeastOne(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real x) { return x >= 1; });
}

Values BetweenMinusOneAndOne(const Dtype& dtype) {
  return TypicalWhere(dtype, [](Real x) { return std::abs(x) < 1; });
}

Values NearZeroAndExtreme(const Dtype& dtype) {
  const Real max = dtype.max(), root = std::sqrt(max);
  if (!dtype.is_inexact()) {
    const Real bits = dtype.bits, half = std::floor(max / 2);
    Values values = WithNegatives({1, 2, 3, bits - 1, bits, std::ceil(root), half, half + 1, max - 1, max});
    values.insert(values.end(), {0, dtype.lowest()});
    return Listed(values)(dtype);
  }
  const Real tiny = dtype.smallest_normal(), epsilon = dtype.Ulp(1);
  Values magnitudes = {0, tiny, std::sqrt(tiny) / 3,   epsilon,  0.5L,
                       1, 3,    std::log(max) + 0.25L, 3 * root, max};
  if (!dtype.is_complex()) {
    magnitudes.insert(magnitudes.end(), {dtype.Ulp(0), 0.5L - epsilon / 4, 1 - epsilon / 2, 1 + epsilon, 1.5L,
                                         2.5L, std::log(max) - 0.25L, 1 / epsilon + 1});
  }
  return EdgesFrom(dtype, WithNegatives(magnitudes));
}

Values NearZeroInfinityAndNan(const Dtype& dtype) {
  if (!dtype.is_inexact()) return Listed({0, 1, -1})(dtype);
  Values values = WithNegatives({0, 0.25L, 1, 2, kInfinity});
  values.push_back(kNan);
  return EdgesFrom(dtype, values);
}

Values ShiftCounts(const Dtype& dtype) {
  Values counts;
  for (int count = 0; count < dtype.bits; ++count) counts.push_back(count);
  return counts;
}

Inputs Listed(Values values) {
  return [values](const Dtype& dtype) {
    Values kept;
    for (Number value : values) {
      const Real x = value.real();
      const bool in_range = std::isfinite(x) ? dtype.lowest() <= x && x <= dtype.max() : dtype.is_inexact();
      if (in_range) kept.push_back(dtype.Represent(value));
    }
    return kept;
  };
}

Inputs Joined(std::vector<Inputs> lists) {
  return [lists](const Dtype& dtype) {
    Values all;
    for (const Inputs& list : lists) {
      for (Number value : list(dtype)) all.push_back(value);
    }
    return all;
  };
}

Values ComplexFrom(const Values& real, const Values& imaginary) {
  Values values;
  for (size_t i = 0; i < std::max(real.size(), imaginary.size()); ++i) {
    values.emplace_back(real[i % real.size()].real(), imaginary[i % imaginary.size()].real());
  }
  return values;
}

Values RepeatToFill(const Values& values, size_t count) { return Staggered({values}, count)[0]; }

Columns Combinations(const std::vector<Values>& lists) {
  size_t total = 1;
  for (const Values& list : lists) total *= list.size();
  // A prime stride shares no factor with a list's length, so the sample meets every value of each.
  const size_t stride = total > kMostCombinations ? 104729 : 1;
  Columns columns(lists.size());
  for (size_t row = 0; row < std::min(total, kMostCombinations); ++row) {
    size_t rest = row * stride % total;
    for (size_t i = 0; i < lists.size(); rest /= lists[i++].size()) {
      columns[i].push_back(lists[i][rest % lists[i].size()]);
    }
  }
  return columns;
}

Columns Staggered(const std::vector<Values>& lists, size_t count) {
  Columns columns(lists.size());
  for (size_t i = 0; i < lists.size(); ++i) {
    // Each lap shifts the later operands once more, so the pairs do not repeat.
    for (size_t row = 0; row < count; ++row) {
      columns[i].push_back(lists[i].at((row + i * (1 + row / lists[i].size())) % lists[i].size()));
    }
  }
  return columns;
}

}  // namespace opgauge
