// Decides whether an elementwise op's results are right, by the rules of the Python judge.
#pragma once

#include <optional>
#include <string>

#include "tools/numerics/baseline.h"
#include "tools/numerics/inputs.h"

namespace opgauge {

struct Tolerance {
  // In ULPs of the result's dtype. 0.5 means correctly rounded, and 0 exact.
  Real ulps = 0;
  // If either is set, the bound is `absolute + relative * |expected|` in place of the ULPs.
  std::optional<Real> relative, absolute;
  // Excuses neither flushed subnormals nor departures from the finer points of C99 Annex G.
  bool pedantic = false;
};

struct Judge {
  Dtype dtype;
  Dtype result_dtype;
  Baseline baseline;
  Tolerance tolerance;
  // As the engine declares them; see flushing.h. The fixtures fill this in.
  Dtypes flushes;

  Expected Expect(const Columns& operands, size_t row) const;

  // The rows whose result has this status.
  Columns RowsThatAre(Expected::Status status, const Columns& operands) const;

  bool Accepts(const Values& operands, Number got) const;

  // Counts the wrong results and lists the first few; empty if all are right.
  std::string Mismatches(const Columns& operands, const Values& got) const;
};

}  // namespace opgauge
