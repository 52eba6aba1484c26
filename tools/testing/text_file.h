#pragma once

#include <string>

namespace opgauge {

// A UTF-8 file's text, without a byte order mark and with "\n" for every line ending. Throws SetupError.
std::string ReadTextFile(const std::string& path);

}  // namespace opgauge
