"""Prints the op table's budgets as a C++ header."""

import subprocess
import sys

HEADER = """\
// Generated from the op table by tools/numerics/budget_header.py.
#pragma once

namespace opgauge {{

inline constexpr struct BudgetRow {{
  const char* op;
  const char* dtype;
  double ulps;
}} kBudgetTable[] = {{
{rows}
}};

}}  // namespace opgauge"""

if __name__ == "__main__":
    table = subprocess.check_output([sys.executable, "-m", "opgauge.table.budget_export"], text=True)
    rows = [f'    {{"{op}", "{dtype}", {ulps}}},' for op, dtype, ulps in map(str.split, table.splitlines())]
    print(HEADER.format(rows="\n".join(rows)))
