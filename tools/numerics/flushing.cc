#include "tools/numerics/flushing.h"

#include "tools/numerics/rules.h"

namespace opgauge {
namespace {

Dtypes Flushes(const std::string& engine, const std::string& backend) {
  Dtypes flushed;
  for (const FlushRow& row : kFlushTable) {
    if (engine == row.engine && backend == row.backend) flushed.push_back(DtypeNamed(row.dtype));
  }
  return flushed;
}

}  // namespace

Dtypes XlaFlushes(const std::string& backend) { return Flushes("xla", backend); }
Dtypes TfKernelFlushes(const std::string& backend) { return Flushes("tf", backend); }

}  // namespace opgauge
