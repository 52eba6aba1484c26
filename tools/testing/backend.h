// Which backend the tests run on.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace opgauge {

// A wrong setting, a broken manifest or a missing device. It ends the test program with one line.
struct SetupError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "cpu", "gpu" or "tpu", from a name in any case. Throws SetupError for any other.
std::string ParseBackend(std::string_view name);

// The backend that OPGAUGE_BACKEND names; "cpu" by default.
const std::string& CurrentBackend();

// The variable's value, or nothing if it is not set.
std::string EnvironmentVariable(const char* name);

std::string Lowercase(std::string_view text);

}  // namespace opgauge

// Run-time predicates, by XLA's names.
namespace xla::test {

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kGpu = "gpu";
inline constexpr std::string_view kTpu = "tpu";

bool DeviceTypeIs(std::string_view type);
bool DeviceTypeIsOneOf(std::initializer_list<std::string_view> types);

// Backends are kinds of device, not models, so this is DeviceTypeIs.
inline bool DeviceIs(std::string_view device) { return DeviceTypeIs(device); }

}  // namespace xla::test
