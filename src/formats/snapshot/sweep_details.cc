// ibverify details 1
// absent members the SA does not name the members; is --sa-key right?
// incomplete 0xC001
// switch 0x0002c90000200000 adaptive by-sl 0x00ff shield private-tables
// rates 0x0002c90000200000 1 supported 0x13 0x1e2 enabled 0x13 0x1e2
// end 4
#include "src/formats/snapshot/sweep_details.h"

#include <algorithm>

#include "src/formats/snapshot/record_file.h"

namespace ibverify {
namespace {

constexpr RecordFile kFile{"ibverify details", 1};
constexpr std::string_view kPartNames[] = {"routes", "trees", "groups", "members"};

bool ReadAbsence(Scanner& scanner, SweepDetails& details) {
  const auto name =
      std::ranges::find_if(kPartNames, [&](std::string_view each) { return scanner.Take(each); });
  if (name == std::end(kPartNames)) return false;
  details.absences[static_cast<SweepPart>(name - kPartNames)] = TakeRest(scanner);
  return true;
}

bool ReadSwitch(Scanner& scanner, AdaptiveSettings::Switch& settings) {
  if (!scanner.PrefixedHex(settings.guid)) return false;
  settings.where = SettingsOrigin(settings.guid);
  settings.enabled = scanner.Take("adaptive");
  settings.by_sl = scanner.Take("by-sl");
  if (settings.by_sl && !scanner.PrefixedHex(settings.sl_mask)) return false;
  settings.shield = scanner.Take("shield");
  settings.private_tables = scanner.Take("private-tables");
  return true;
}

bool ReadRates(Scanner& scanner, PortRates& rates) {
  const auto take = [&](std::string_view name, RateCodes& codes) {
    return scanner.Take(name) && scanner.PrefixedHex(codes.widths) &&
           scanner.PrefixedHex(codes.speeds);
  };
  return scanner.PrefixedHex(rates.node) && scanner.Decimal(rates.port) &&
         take("supported", rates.supported) && take("enabled", rates.enabled);
}

void Read(LineReader& lines, Documents& documents) {
  SweepDetails details;
  AdaptiveSettings adaptive;
  kFile.Read(
      lines,
      [&](Scanner& scanner) {
        if (scanner.Take("rates")) return ReadRates(scanner, details.rates.emplace_back());
        if (scanner.Take("switch")) return ReadSwitch(scanner, adaptive.switches.emplace_back());
        if (scanner.Take("absent")) return ReadAbsence(scanner, details);
        Mlid mlid{};
        return scanner.Take("incomplete") && scanner.PrefixedHex(mlid) &&
               details.incomplete_mlids.insert(mlid).second;
      },
      [&] {
        documents.Add(std::exchange(details, {}));
        documents.Add(std::exchange(adaptive, {}));
      });
}

}  // namespace

RateSet RateCodes::ToRateSet() const {
  RateSet set;
  set.AddWidthCodes(widths);
  for (unsigned speed = 0; speed <= Raw(Speed::kXdr); ++speed) {
    if ((speeds >> speed & 1) != 0) set.AddSpeed(static_cast<Speed>(speed));
  }
  return set;
}

std::string SettingsOrigin(Guid switch_guid) { return fmt::format("switch {}", switch_guid); }

Format SweepDetailsFormat() {
  return {.name = kFile.heading,
          .starts = [](std::string_view text) { return kFile.Starts(text); },
          .read = Read,
          .file_names = {kSweepDetailsFileName}};
}

std::string FormatSweepDetails(const SweepDetails& details, const AdaptiveSettings& adaptive) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const auto& [part, why] : details.absences) {
    fmt::format_to(out, "absent {} {}\n", kPartNames[Raw(part)], why);
  }
  for (const Mlid mlid : details.incomplete_mlids) fmt::format_to(out, "incomplete {}\n", mlid);
  for (const AdaptiveSettings::Switch& each : adaptive.switches) {
    fmt::format_to(out, "switch {}{}{}{}{}\n", each.guid, each.enabled ? " adaptive" : "",
                   each.by_sl ? fmt::format(" by-sl {:#06x}", each.sl_mask) : "",
                   each.shield ? " shield" : "", each.private_tables ? " private-tables" : "");
  }
  for (const PortRates& each : details.rates) {
    fmt::format_to(out, "rates {} {} supported {:#x} {:#x} enabled {:#x} {:#x}\n", each.node,
                   each.port, each.supported.widths, each.supported.speeds, each.enabled.widths,
                   each.enabled.speeds);
  }
  return kFile.Framed(text);
}

}  // namespace ibverify
