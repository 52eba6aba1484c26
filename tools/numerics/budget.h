#pragma once

#include <string>

#include "tools/numerics/dtype.h"

namespace opgauge {

// The op table's budget in ULPs, by TensorFlow's name for the op and its first operand's dtype. An integer
// or bool operand has none. Throws std::out_of_range if the table lacks the pair.
Real UlpBudget(const std::string& op, const Dtype& dtype);

}  // namespace opgauge
