#include "hw_tests/rigs/rig.h"

#include <filesystem>

namespace ibverify {

ProcessSpec Rig::Agent(const Host& host, const std::string& name,
                       std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {ProgramOn(host), "agent", name});
  return {.words = std::move(arguments)};
}

Subnet& Rig::subnet() { throw std::logic_error("this rig has no InfiniBand subnet"); }

std::string Rig::ProgramOn(const Host&) { return ThisProgram(); }

std::string ThisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace ibverify
