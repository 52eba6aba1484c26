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

// No backend here is XLA's interpreter, a model of GPU or a simulator, so no predicate holds for these.
inline constexpr std::string_view kInterpreter = "interpreter";
inline constexpr std::string_view kP100 = "p100", kV100 = "v100", kA100 = "a100", kH100 = "h100",
                                  kB200 = "b200";
inline constexpr std::string_view kIss = "iss", kGrm = "grm";
inline constexpr std::string_view kHardware = "hardware";

using Names = std::initializer_list<std::string_view>;

bool DeviceTypeIs(std::string_view type);
bool DeviceTypeIsOneOf(Names types);

// Backends are kinds of device, not models, so these are the two above.
inline bool DeviceIs(std::string_view device) { return DeviceTypeIs(device); }
inline bool DeviceIsOneOf(Names devices) { return DeviceTypeIsOneOf(devices); }

// Whether the device has all of them. The only one that it has is kHardware.
bool HasModifiers(Names modifiers);

inline bool BackendSupportsFloat64() { return !DeviceTypeIs(kTpu); }
inline bool BackendSupportsComplex128() { return BackendSupportsFloat64(); }

}  // namespace xla::test
