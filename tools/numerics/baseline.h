// A baseline gives the right answer for one element of an op, computed in a wider type.
#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include "tools/numerics/dtype.h"

namespace opgauge {

struct Expected {
  enum Status {
    kDefined,
    kOpen,    // The platform leaves it open: any value or a clean error is right.
    kNotRun,  // Outside the op's stated range, where a kernel may hang.
  };

  Expected(Number value) : value(value) {}
  Expected(Real value) : value(value) {}
  Expected(bool value) : value(value) {}
  Expected(Status status) : status(status) {}

  // For an ill-conditioned result: the error counts in ULPs of this magnitude, where that is larger.
  Expected& AtScale(Real magnitude) { return scale = magnitude, *this; }
  // For where conventions differ.
  Expected& Or(Number other) { return alternative = other, *this; }
  Expected& WithEitherZero() { return either_zero = true, *this; }

  Number value;
  Status status = kDefined;
  Real scale = 0;
  std::optional<Number> alternative;
  bool either_zero = false;
};

// One element of each operand.
struct Operands {
  Dtype dtype;
  Dtype result_dtype;
  Values values;

  Number z() const { return values.at(0); }
  Number w() const { return values.at(1); }
  Real x() const { return z().real(); }
  Real y() const { return w().real(); }
  __int128 i() const { return x(); }
  __int128 j() const { return y(); }

  // Calls a generic function of one or two arguments, with Numbers for a complex dtype and else with Reals.
  template <typename Function>
  Expected Apply(Function function) const {
    if constexpr (std::is_invocable_v<Function, Real>) {
      return dtype.is_complex() ? Expected(function(z())) : Expected(function(x()));
    } else {
      return dtype.is_complex() ? Expected(function(z(), w())) : Expected(function(x(), y()));
    }
  }

  // An integer result, wrapped around to the result's dtype.
  Expected Wrapped(unsigned __int128 result) const {
    return result_dtype.Represent(static_cast<Real>(static_cast<unsigned long long>(result)));
  }
};

using Baseline = std::function<Expected(const Operands&)>;

}  // namespace opgauge
