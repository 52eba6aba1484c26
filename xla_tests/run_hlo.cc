// Checks modules in HLO text on the device, against HloEvaluator.
#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "tools/testing/backend.h"
#include "tools/testing/text_file.h"
#include "xla/debug_options_flags.h"
#include "xla/literal_util.h"
#include "xla_tests/fixture/check.h"
#include "xla_tests/fixture/literal_values.h"
#include "xla_tests/fixture/seeded_inputs.h"

namespace opgauge {
namespace {

constexpr char kUsage[] = "usage: run_hlo [--abs_error=X] [--rel_error=X] [--seed=N] FILE...";

struct Options {
  std::map<std::string, std::optional<double>> numbers = {
      {"--abs_error", {}}, {"--rel_error", {}}, {"--seed", 0}};
  std::vector<std::string> files;
};

Options ParseOptions(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!absl::StartsWith(*word, "-")) {
      options.files.push_back(*word);
      continue;
    }
    const size_t equals = word->find('=');
    const std::string flag = word->substr(0, equals);
    if (!options.numbers.count(flag) || (equals == std::string::npos && ++word == words.end())) {
      throw SetupError(kUsage);
    }
    const std::string text = equals == std::string::npos ? *word : word->substr(equals + 1);
    double& number = options.numbers[flag].emplace();
    if (!absl::SimpleAtod(text, &number) || !std::isfinite(number) || number < 0) {
      throw SetupError(flag + " takes a number that is not negative, not '" + text + "'");
    }
  }
  if (options.files.empty()) throw SetupError(kUsage);
  return options;
}

// A module has no budget of its own. This asks for two thirds of the digits of its coarsest float type.
double DefaultError(const xla::XlaComputation& module) {
  Real epsilon = 0;
  for (const xla::HloComputationProto& computation : module.proto().computations()) {
    for (const xla::HloInstructionProto& instruction : computation.instructions()) {
      const std::optional<Dtype> dtype = DtypeOf(xla::Shape::FromProto(instruction.shape()).value());
      if (dtype && dtype->is_inexact()) epsilon = std::max(epsilon, dtype->Ulp(1));
    }
  }
  return std::pow(epsilon, 2.0 / 3);
}

bool Check(const std::string& file, const Options& options) {
  // `bazel run` starts the program elsewhere than where the user typed the path.
  const std::filesystem::path directory = EnvironmentVariable("BUILD_WORKING_DIRECTORY");
  const auto parsed = ParseHlo(ReadTextFile(directory / file));
  if (!parsed.ok()) throw SetupError(absl::StrCat(file, ": ", parsed.status().message()));
  const std::optional<xla::XlaComputation> module((*parsed)->ToProto());
  const auto inputs = SeededInputs(**parsed, *options.numbers.at("--seed"));
  if (!inputs.ok()) throw SetupError(absl::StrCat(file, ": ", inputs.status().message()));

  const xla::ErrorSpec error(options.numbers.at("--abs_error").value_or(DefaultError(*module)),
                             options.numbers.at("--rel_error").value_or(DefaultError(*module)));
  const std::string device = OpenDevice();
  const absl::Status status = CheckAgainstEvaluator(
      *module, **parsed, xla::LiteralUtil::MakePointers(*inputs), {xla::GetDebugOptionsFromFlags()}, error);
  std::cout << (status.ok() ? "PASS " : "FAIL ") << file << " on " << device
            << ", with --abs_error=" << error.abs << " --rel_error=" << error.rel << std::endl
            << status.message();
  return status.ok();
}

}  // namespace
}  // namespace opgauge

int main(int argc, char** argv) try {
  const opgauge::Options options = opgauge::ParseOptions({argv + 1, argv + argc});
  bool all_right = true;
  for (const std::string& file : options.files) all_right &= opgauge::Check(file, options);
  return all_right ? 0 : 1;
} catch (const opgauge::SetupError& error) {
  std::cerr << "error: " << error.what() << std::endl;
  return 2;
}
