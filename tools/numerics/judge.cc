#include "tools/numerics/judge.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "tools/numerics/rules.h"

namespace opgauge {
namespace {

constexpr int kMismatchesShown = 12;

bool ExcusesFlushing(const Judge& judge, const Dtype& dtype) {
  return !judge.tolerance.pedantic && std::count(judge.flushes.begin(), judge.flushes.end(), dtype.part());
}

bool AnyPart(Number value, const std::function<bool(Real)>& holds) {
  return holds(value.real()) || holds(value.imag());
}

bool IsNan(Number value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool IsInfinite(Number value) { return std::isinf(value.real()) || std::isinf(value.imag()); }

Values Row(const Columns& columns, size_t row) {
  Values values;
  for (const Values& column : columns) values.push_back(column.at(row));
  return values;
}

// One result against one acceptable value.
struct Comparison {
  const Dtype part;
  const Tolerance& tolerance;
  const Expected& expected;
  const bool excuses_flushing;

  bool is_exact() const { return tolerance.ulps <= 0.5 && !tolerance.relative && !tolerance.absolute; }

  // Infinity stands for the number after the largest, so that overflow at the edge has an error too.
  Real Clamped(Real x) const {
    const Real beyond = part.max() + part.Ulp(part.max());
    return std::clamp(x, -beyond, beyond);
  }

  // Zero where flushing explains the error.
  Real Error(Real got, Real want) const {
    const Real error = std::abs(Clamped(got) - want), tiny = part.smallest_normal();
    const bool is_flushed = tolerance.ulps > 0
                                ? std::abs(want) < kFlushZone * tiny && error <= kFlushError * tiny
                                : std::abs(want) < tiny && std::abs(got) <= std::abs(want);
    return is_flushed && excuses_flushing ? 0 : error;
  }

  bool IsFlushed(Real got, Real want) const { return got != want && Error(got, want) == 0; }

  bool IsWithinBound(Real error, Real magnitude) const {
    if (error == 0) return true;
    if (tolerance.relative || tolerance.absolute) {
      return error <= tolerance.absolute.value_or(0) + tolerance.relative.value_or(0) * magnitude;
    }
    // A double's baseline can land on a tie that the exact result lies beside. A narrower type's cannot.
    if (is_exact() && !(part == kDouble)) return false;
    return error <= tolerance.ulps * part.Ulp(std::max(magnitude, expected.scale));
  }

  bool ZeroSignsAgree(Real got, Real want) const {
    return got != 0 || want != 0 || expected.either_zero ||
           std::signbit(got) == std::signbit(part.Round(want));
  }

  bool RealsMatch(Real got, Real want) const {
    const Real rounded = part.Round(want);
    if (std::isinf(rounded) && part.specials != Dtype::kIeee) {
      return std::isnan(got) || got == std::copysign(part.max(), want);
    }
    // A format with no infinity overflows to NaN.
    if (part.specials != Dtype::kIeee && std::isnan(got) && !std::isnan(want))
      got = std::copysign(kInfinity, want);
    if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want);
    if (!ZeroSignsAgree(got, want)) return false;
    if (got == rounded) return true;
    return std::isfinite(want) && std::abs(want) < 2 * part.max() &&
           IsWithinBound(Error(got, want), std::abs(want));
  }

  bool ComplexesMatch(Number got, Number want) const {
    const Number rounded(part.Round(want.real()), part.Round(want.imag()));
    const bool is_finite_due = !IsNan(rounded) && !IsInfinite(rounded);
    if (is_exact() || (tolerance.pedantic && !is_finite_due)) {
      Expected of_parts = expected;
      // Where one part is flushed, the sign of the other's zero is not judged.
      of_parts.either_zero |= IsFlushed(got.real(), rounded.real()) || IsFlushed(got.imag(), rounded.imag());
      // The unit of error is an ULP of the norm, which is at its largest here.
      if (!is_exact()) of_parts.scale = part.max();
      const Comparison parts{part, tolerance, of_parts, excuses_flushing};
      return parts.RealsMatch(got.real(), want.real()) && parts.RealsMatch(got.imag(), want.imag());
    }
    if (!is_finite_due && (IsNan(got) || IsInfinite(got))) return true;
    if (IsNan(got) || IsNan(want) || IsInfinite(want)) return false;
    if (tolerance.pedantic &&
        !(ZeroSignsAgree(got.real(), want.real()) && ZeroSignsAgree(got.imag(), want.imag()))) {
      return false;
    }
    return IsWithinBound(std::hypot(Error(got.real(), want.real()), Error(got.imag(), want.imag())),
                         std::abs(want));
  }
};

}  // namespace

Expected Judge::Expect(const Columns& operands, size_t row) const {
  return baseline({dtype, result_dtype, Row(operands, row)});
}

Columns Judge::RowsThatAre(Expected::Status status, const Columns& operands) const {
  Columns kept(operands.size());
  for (size_t row = 0; row < operands.at(0).size(); ++row) {
    if (Expect(operands, row).status != status) continue;
    for (size_t i = 0; i < operands.size(); ++i) kept[i].push_back(operands[i][row]);
  }
  return kept;
}

bool Judge::Accepts(const Values& operands, Number got) const {
  const Expected expected = baseline({dtype, result_dtype, operands});
  if (expected.status != Expected::kDefined) return true;
  const Comparison comparison{result_dtype.part(), tolerance, expected, ExcusesFlushing(*this, result_dtype)};
  const auto matches = [&](Number want) {
    if (!result_dtype.is_inexact()) return got == want;
    return result_dtype.is_complex() ? comparison.ComplexesMatch(got, want)
                                     : comparison.RealsMatch(got.real(), want.real());
  };
  if (matches(expected.value) || (expected.alternative && matches(*expected.alternative))) return true;

  const auto is_flushed = [&](Real x) {
    return ExcusesFlushing(*this, dtype) && x != 0 && std::abs(x) < dtype.smallest_normal();
  };
  return !tolerance.pedantic && std::any_of(operands.begin(), operands.end(), [&](Number operand) {
    return AnyPart(operand, is_flushed) ||
           (dtype.is_complex() && !comparison.is_exact() && IsInfinite(operand));
  });
}

std::string Judge::Mismatches(const Columns& operands, const Values& got) const {
  if (got.size() != operands.at(0).size()) {
    return "expected " + std::to_string(operands[0].size()) + " results, got " + std::to_string(got.size());
  }
  std::ostringstream listing;
  int wrong = 0;
  for (size_t row = 0; row < got.size(); ++row) {
    if (Accepts(Row(operands, row), got[row]) || ++wrong > kMismatchesShown) continue;
    const Number want = Expect(operands, row).value;
    listing << "\n  inputs";
    for (Number operand : Row(operands, row)) listing << " " << dtype.Format(operand);
    listing << ": expected " << result_dtype.Format(want) << ", got " << result_dtype.Format(got[row]);
    const Real error = std::abs(got[row] - want);
    if (result_dtype.is_inexact() && std::isfinite(error) && error > 0) {
      listing << " (" << error / result_dtype.Ulp(std::abs(want)) << " ULPs)";
    }
  }
  if (wrong == 0) return "";
  return std::to_string(wrong) + " of " + std::to_string(got.size()) + " results are wrong:" + listing.str();
}

}  // namespace opgauge
