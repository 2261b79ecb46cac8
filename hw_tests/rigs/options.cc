#include "hw_tests/rigs/options.h"

#include <fmt/core.h>
#include <getopt.h>

#include <cerrno>
#include <stdexcept>

namespace ibverify {

std::vector<std::string> ParseOptions(std::vector<std::string> words,
                                      const std::vector<Option>& known, Arguments& arguments) {
  std::vector<option> table;
  for (const Option& each : known) {
    table.push_back({each.name.data() + 2, each.value.empty() ? no_argument : required_argument});
  }
  table.push_back({});
  std::vector<char*> pointers{program_invocation_short_name};
  for (std::string& word : words) pointers.push_back(word.data());
  const int argc = pointers.size();
  char** argv = pointers.data();
  for (int index = 0, found; (found = getopt_long(argc, argv, "", table.data(), &index)) != -1;) {
    if (found != 0) throw std::runtime_error("see --help");
    arguments.Add(known[index].name, optarg == nullptr ? "" : optarg);
  }
  return {argv + optind, argv + argc};
}

int RunProgram(const char* name, int (*run)(int, char**), int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", name, error.what());
    return 2;
  }
}

std::string DescribeOptions(const std::vector<Option>& options) {
  std::string text;
  for (const Option& each : options) {
    text += fmt::format("  {:<26}{}\n", fmt::format("{} {}", each.name, each.value), each.help);
  }
  return text;
}

}  // namespace ibverify
