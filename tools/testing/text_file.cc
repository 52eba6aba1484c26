#include "tools/testing/text_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "tools/testing/backend.h"

namespace opgauge {

std::string ReadTextFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char c; file.get(c);) {
    if (c == '\r' && file.peek() == '\n') continue;
    text += c == '\r' ? '\n' : c;
  }
  if (!file.eof()) throw SetupError("cannot read " + path + ": " + std::strerror(errno));
  if (text.find('\0') != std::string::npos)
    throw SetupError("cannot read " + path + ": it is not UTF-8 text");
  return text.substr(text.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
}

}  // namespace opgauge
