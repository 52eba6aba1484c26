#include "tools/numerics/budget.h"

#include <stdexcept>

#include "tools/numerics/rules.h"

namespace opgauge {

Real UlpBudget(const std::string& op, const Dtype& dtype) {
  if (!dtype.is_inexact()) return 0;
  for (const BudgetRow& row : kBudgetTable) {
    if (op == row.op && std::string(dtype.numpy_name) == row.dtype) return row.ulps;
  }
  throw std::out_of_range("the op table has no budget for " + op + " on " + dtype.numpy_name);
}

}  // namespace opgauge
