#include "tools/testing/backend.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace opgauge {

std::string ParseBackend(std::string_view name) {
  const std::string backend = Lowercase(name);
  if (backend != xla::test::kCpu && backend != xla::test::kGpu && backend != xla::test::kTpu) {
    throw SetupError("unknown backend '" + std::string(name) + "'; choices: cpu, gpu, tpu");
  }
  return backend;
}

const std::string& CurrentBackend() {
  static const std::string name = EnvironmentVariable("OPGAUGE_BACKEND");
  static const std::string backend = name.empty() ? "cpu" : ParseBackend(name);
  return backend;
}

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string Lowercase(std::string_view text) {
  std::string lower;
  for (unsigned char c : text) lower += std::tolower(c);
  return lower;
}

}  // namespace opgauge

namespace xla::test {

bool DeviceTypeIs(std::string_view type) { return opgauge::Lowercase(type) == opgauge::CurrentBackend(); }

bool DeviceTypeIsOneOf(Names types) { return std::any_of(types.begin(), types.end(), DeviceTypeIs); }

bool HasModifiers(Names modifiers) {
  return std::all_of(modifiers.begin(), modifiers.end(), [](auto name) { return name == kHardware; });
}

}  // namespace xla::test
