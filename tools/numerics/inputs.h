// Lists of inputs for any dtype. Each value is one that the dtype holds exactly. For a complex dtype, a
// list takes its real and imaginary parts from the list of the same name for its parts.
#pragma once

#include <functional>

#include "tools/numerics/dtype.h"

namespace opgauge {

using Inputs = std::function<Values(const Dtype&)>;

Values DefaultInput(const Dtype& dtype);
Values NonZero(const Dtype& dtype);
Values AboveZero(const Dtype& dtype);
Values AtLeastZero(const Dtype& dtype);
Values AtLeastOne(const Dtype& dtype);
Values BetweenMinusOneAndOne(const Dtype& dtype);
// Finite: the ends of the range, ties, and where squares and exponentials overflow or underflow.
Values NearZeroAndExtreme(const Dtype& dtype);
Values NearZeroInfinityAndNan(const Dtype& dtype);
// Every count below the bit width.
Values ShiftCounts(const Dtype& dtype);

// These values, less those that lie outside the dtype's range.
Inputs Listed(Values values);

// One list after another.
Inputs Joined(std::vector<Inputs> lists);

// Pairs the lists element by element, repeating the shorter.
Values ComplexFrom(const Values& real, const Values& imaginary);

Values RepeatToFill(const Values& values, size_t count);

// The operands of an elementwise op, one list each, all of one length.
using Columns = std::vector<Values>;

// Every combination of one value from each list, or an even sample of some thousands if there are more.
Columns Combinations(const std::vector<Values>& lists);

// The lists repeated to `count`, each from another start, so that equal lists give different operands.
Columns Staggered(const std::vector<Values>& lists, size_t count);

}  // namespace opgauge
