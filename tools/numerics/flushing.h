// The dtypes whose subnormals an engine declares that it flushes to zero on a backend.
#pragma once

#include <string>

#include "tools/numerics/dtype.h"

namespace opgauge {

Dtypes XlaFlushes(const std::string& backend);
Dtypes TfKernelFlushes(const std::string& backend);

}  // namespace opgauge
