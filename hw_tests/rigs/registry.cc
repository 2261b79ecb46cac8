#include "hw_tests/rigs/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

namespace ibverify {
namespace {

Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

std::unique_ptr<Rig> current_rig;

std::set<std::string_view>& OptionsOfAnyRig() {
  static std::set<std::string_view> names;
  return names;
}

// Two rigs may take the same option.
void AddOption(Option option) {
  std::vector<Option>& options = TheRegistry().options;
  if (std::ranges::count(options, option.name, &Option::name) == 0) {
    options.push_back(std::move(option));
  }
}

// To ignore one would pass a test of something else than the user named.
void RefuseOptionsOfOtherRigs(const RigKind& chosen) {
  for (const RigKind& other : Registered().rigs) {
    for (const Option& option : other.options) {
      if (!ProgramArguments().Has(option.name) || OptionsOfAnyRig().contains(option.name) ||
          std::ranges::count(chosen.options, option.name, &Option::name) != 0) {
        continue;
      }
      throw std::runtime_error(fmt::format("{} is an option of --rig {}, not of --rig {}",
                                           option.name, other.name, chosen.name));
    }
  }
}

}  // namespace

const RigKind& ChosenRigKind() {
  const std::optional<std::string> name = ProgramArguments().Text("--rig");
  std::string names;
  for (const RigKind& kind : Registered().rigs) {
    if (name ? kind.name == *name : Registered().rigs.size() == 1) return kind;
    names += " " + std::string(kind.name);
  }
  throw std::runtime_error("--rig must be one of:" + names);
}

bool RegisterRig(RigKind kind) {
  for (const Option& option : kind.options) AddOption(option);
  TheRegistry().rigs.push_back(std::move(kind));
  return true;
}

bool RegisterAgent(AgentKind kind) {
  TheRegistry().agents.push_back(kind);
  return true;
}

bool RegisterOption(Option option) {
  OptionsOfAnyRig().insert(option.name);
  AddOption(std::move(option));
  return true;
}

bool RegisterPreparation(void (*prepare)()) {
  TheRegistry().preparations.push_back(prepare);
  return true;
}

const Registry& Registered() { return TheRegistry(); }

Arguments& ProgramArguments() {
  static Arguments arguments;
  return arguments;
}

Rig& CurrentRig() {
  if (!current_rig) {
    RefuseOptionsOfOtherRigs(ChosenRigKind());
    current_rig = ChosenRigKind().make(ProgramArguments());
  }
  return *current_rig;
}

void ReleaseRig() { current_rig.reset(); }

}  // namespace ibverify
