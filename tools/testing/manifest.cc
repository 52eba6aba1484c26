#include "tools/testing/manifest.h"

#include <fnmatch.h>

#include <sstream>

#include "tools/testing/backend.h"
#include "tools/testing/text_file.h"

namespace opgauge {
namespace {

std::string Trim(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

Rule ParseRule(const std::string& line) {
  std::istringstream fields(line);
  Rule rule;
  std::string action, backends;
  fields >> action >> rule.glob >> backends >> std::ws;
  // A comma may have spaces around it.
  for (std::string more; fields && (backends.back() == ',' || fields.peek() == ',') && fields >> more;) {
    backends += more;
    fields >> std::ws;
  }
  if (!std::getline(fields, rule.reason)) {
    throw SetupError("expected an action, a glob over Suite.Test, backends and a reason");
  }
  if (Lowercase(action) != "skip" && Lowercase(action) != "xfail") {
    throw SetupError("unknown action '" + action + "'; choices: skip, xfail");
  }
  rule.action = Lowercase(action) == "skip" ? Rule::kSkip : Rule::kXfail;
  std::istringstream names(backends);
  for (std::string name; std::getline(names, name, ',');) rule.backends.insert(ParseBackend(name));
  return rule;
}

}  // namespace

std::vector<Rule> ReadManifest(const std::string& path) {
  std::istringstream lines(ReadTextFile(path));
  std::vector<Rule> rules;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = Trim(line.substr(0, line.find('#')));
    try {
      if (!line.empty()) rules.push_back(ParseRule(line));
    } catch (const SetupError& error) {
      throw SetupError(path + ":" + std::to_string(number) + ": " + error.what() + ": " + line);
    }
  }
  return rules;
}

const Rule* FindRule(const std::vector<Rule>& rules, const std::vector<std::string>& names,
                     const std::string& backend) {
  for (Rule::Action action : {Rule::kSkip, Rule::kXfail}) {
    for (const Rule& rule : rules) {
      if (rule.action != action || !rule.backends.count(backend)) continue;
      for (const std::string& name : names) {
        if (fnmatch(rule.glob.c_str(), name.c_str(), FNM_NOESCAPE) == 0) return &rule;
      }
    }
  }
  return nullptr;
}

}  // namespace opgauge
