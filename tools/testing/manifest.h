// Reads the manifest of skipped and known-wrong tests. opgauge.testing.manifest is its Python twin.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace opgauge {

struct Rule {
  enum Action { kSkip, kXfail } action;
  std::string glob;
  std::set<std::string> backends;
  std::string reason;
};

// Throws a SetupError that names the line at fault.
std::vector<Rule> ReadManifest(const std::string& path);

// The first `skip` that covers any of a test's names, else the first `xfail`, else null.
const Rule* FindRule(const std::vector<Rule>& rules, const std::vector<std::string>& names,
                     const std::string& backend);

}  // namespace opgauge
