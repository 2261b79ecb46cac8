#include <algorithm>
#include <ostream>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/cli/claim_outputs.h"

namespace ibverify {
namespace {

std::vector<unsigned> Numbers(std::string_view text) {
  std::vector<unsigned> numbers;
  Scanner scanner(text);
  bool good = true;
  do {
    good = scanner.Decimal(numbers.emplace_back());
  } while (good && (scanner.Take(",") || scanner.Take("x")));
  if (!good || !scanner.AtEnd()) {
    throw InputError(fmt::format("'{}' is not a list of sizes such as 4,4", text));
  }
  return numbers;
}

std::vector<unsigned> List(const Arguments& arguments, std::string_view name) {
  return arguments.Has(name) ? Numbers(*arguments.Text(name)) : std::vector<unsigned>();
}

unsigned HostsPerSwitch(const Arguments& arguments) {
  return arguments.Whole("--hosts", kMaxPortNum).value_or(1);
}

using Sizes = std::vector<unsigned>;

struct Shape {
  std::string_view name;
  std::string_view usage;
  size_t least_sizes = 0;
  size_t most_sizes = 0;
  std::vector<std::string_view> needs;
  std::vector<std::string_view> allows;
  Topology (*make)(const Sizes& sizes, const Arguments& arguments);
};

std::vector<Shape> Shapes() {
  return {
      {"fat-tree",
       "--levels N --radix N",
       0,
       0,
       {"--levels", "--radix"},
       {},
       [](const Sizes&, const Arguments& given) {
         return Pgft(FatTreeShape(*given.Whole("--levels", UINT32_MAX),
                                  *given.Whole("--radix", kMaxPortNum)));
       }},
      {"pgft",
       "--down LIST --up LIST [--parallel LIST]",
       0,
       0,
       {"--down", "--up"},
       {"--parallel"},
       [](const Sizes&, const Arguments& given) {
         return Pgft({List(given, "--down"), List(given, "--up"), List(given, "--parallel")});
       }},
      {"ring",
       "SWITCHES [--hosts N]",
       1,
       1,
       {},
       {"--hosts"},
       [](const Sizes& sizes, const Arguments& given) {
         return Ring(sizes[0], HostsPerSwitch(given));
       }},
      {"torus",
       "X,Y,... [--hosts N]",
       1,
       SIZE_MAX,
       {},
       {"--hosts"},
       [](const Sizes& sizes, const Arguments& given) {
         return Torus(sizes, HostsPerSwitch(given));
       }},
      {"dragonfly",
       "SWITCHES_PER_GROUP,GLOBAL_CABLES_PER_SWITCH [--hosts N]",
       2,
       2,
       {},
       {"--hosts"},
       [](const Sizes& sizes, const Arguments& given) {
         return Dragonfly(sizes[0], sizes[1], HostsPerSwitch(given));
       }},
  };
}

bool Fits(const Shape& shape, const Sizes& sizes, const Arguments& arguments) {
  for (const Shape& any : Shapes()) {
    for (const auto* names : {&any.needs, &any.allows}) {
      for (const std::string_view name : *names) {
        const bool needed = std::ranges::count(shape.needs, name) > 0;
        if (arguments.Has(name) != needed && std::ranges::count(shape.allows, name) == 0) {
          return false;
        }
      }
    }
  }
  return sizes.size() >= shape.least_sizes && sizes.size() <= shape.most_sizes;
}

Topology MakeShape(const Arguments& arguments) {
  const std::vector<Shape> shapes = Shapes();
  const Shape& shape = *std::ranges::find(shapes, *arguments.Text("SHAPE"), &Shape::name);
  const Sizes sizes = List(arguments, "SIZES");
  if (!Fits(shape, sizes, arguments)) {
    throw InputError(fmt::format("usage: ibverify gen {} {}", shape.name, shape.usage));
  }
  return shape.make(sizes, arguments);
}

Damage::Cable ParseCable(std::string_view text) {
  Scanner scanner(text);
  std::string_view name;
  unsigned number = 0;
  if (!scanner.UntilLast(":", name) || !scanner.Decimal(number) || !scanner.AtEnd()) {
    throw InputError(fmt::format("--cut takes NODE:PORT, not '{}'", text));
  }
  return {std::string(name), number};
}

Damage::Cables ParseCables(const Arguments& arguments, const std::string& option) {
  std::string text = arguments.Text(option).value_or("0");
  if (!text.ends_with('%')) return size_t{arguments.Whole(option).value_or(0)};
  text.pop_back();
  Arguments share;
  share.Add(option, text);
  const double percent = *share.Real(option);
  if (!(percent >= 0 && percent <= 100)) throw InputError(option + " takes 0% to 100%");
  return Damage::Percent{percent};
}

Damage ParseDamage(const Arguments& arguments) {
  Damage damage{.removed = arguments.All("--remove"),
                .failed_switches = arguments.Whole("--fail-switches").value_or(0),
                .failed_cables = ParseCables(arguments, "--fail-cables"),
                .half_rate_cables = ParseCables(arguments, "--half-rate"),
                .quarter_rate_cables = ParseCables(arguments, "--quarter-rate"),
                .seed = arguments.Whole("--seed").value_or(1)};
  for (const std::string& text : arguments.All("--cut")) damage.cut.push_back(ParseCable(text));
  return damage;
}

int Run(const Arguments& arguments, Console& console) {
  // LIDs come before the damage, so that all variants of a shape agree on them.
  const Topology whole =
      AssignLids(MakeShape(arguments), arguments.Whole("--lmc", kMaxLmc).value_or(0));
  const std::string text = IbnetdiscoverText(Damaged(whole, ParseDamage(arguments)));
  WriteOutput(arguments.Text("--output").value_or("-"), text, console);
  return kExitHolds;
}

}  // namespace

Command GenCommand() {
  Option shape{.name = "SHAPE", .help = "The kind of fabric", .required = true};
  for (const Shape& known : Shapes()) shape.choices.emplace_back(known.name);
  return {
      .name = "gen",
      .summary = "Write a topology that ibsim loads",
      .options =
          {
              shape,
              {"SIZES", "",
               "ring: 5; torus: 4,4; dragonfly: switches per group,global cables per switch"},
              {"--levels", "N", "fat-tree: levels of switches"},
              {"--radix", "N", "fat-tree: ports of each switch"},
              {"--down", "LIST", "pgft: children of a switch at each level, such as 18,36"},
              {"--up", "LIST", "pgft: parents of a node at each level, hosts first, such as 1,18"},
              {"--parallel", "LIST", "pgft: cables between a child and a parent (default all 1)"},
              {"--hosts", "N", "ring, torus, dragonfly: hosts on each switch (default 1)"},
              {"--lmc", "N", "Give each host port 2^N LIDs (default 0)"},
              {"--fail-cables", "N|N%", "Leave out random switch-to-switch cables"},
              {"--fail-switches", "N", "Leave out random switches, of those without hosts if any"},
              {"--half-rate", "N|N%", "Run random switch-to-switch cables at half their width"},
              {"--quarter-rate", "N|N%", "Run others at a quarter of their width"},
              {"--seed", "N", "Seed of the random failures (default 1)"},
              {.name = "--cut", .value = "NODE:PORT", .help = "Leave out a cable", .repeats = true},
              {.name = "--remove", .value = "NODE", .help = "Leave out a node", .repeats = true},
              {.name = "--output",
               .value = "FILE",
               .help = "Write here instead of to standard output",
               .short_name = "-o",
               .writes = Writes::kTopology},
          },
      .run = Run};
}

}  // namespace ibverify
