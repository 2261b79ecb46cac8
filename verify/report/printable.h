// Keeps users' text from acting on a terminal or a shell.
#pragma once

#include <string>
#include <string_view>

namespace ibverify {

// Valid UTF-8 on one line: control characters and stray bytes become \xNN.
std::string Printable(std::string_view text);

// One printable word that a shell reads back as `text`.
std::string ShellWord(std::string_view text);

}  // namespace ibverify
