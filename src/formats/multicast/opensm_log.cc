#include "src/formats/multicast/opensm_log.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr std::string_view kSet = "Writing MFT block";
constexpr unsigned kDebugLevel = 0x08;

bool Starts(std::string_view text) { return Scanner(text).Take(kSet); }

std::pair<Guid, BlockAddress> ReadSet(Scanner scan, const LineReader& lines) {
  Guid guid{};
  BlockAddress address;
  if (!scan.Decimal(address.block) || !scan.Take("position") || !scan.Decimal(address.position) ||
      !scan.Take("to switch") || !scan.PrefixedHex(guid) || !scan.AtEnd()) {
    lines.Fail("expected 'Writing MFT block N position N to switch GUID'");
  }
  if (address.block >= kMaxMftBlocks || address.position >= kMaxMftPositions) {
    lines.Fail("no multicast table has such a block");
  }
  return {guid, address};
}

}  // namespace

bool TakeOpenSmLogPrefix(Scanner& scan, unsigned& level) {
  std::string_view month;
  uint64_t number = 0;
  return scan.Word(month) && scan.Decimal(number) && scan.Decimal(number) && scan.Take(":") &&
         scan.Decimal(number) && scan.Take(":") && scan.Decimal(number) && scan.Decimal(number) &&
         scan.Take("[") && scan.Hex(number) && scan.Take("]") && scan.PrefixedHex(level) &&
         scan.Take("->");
}

Format OpenSmLogFormat() { return {.name = "OpenSM log", .starts = Starts}; }

void ReadOpenSmLog(LineReader& lines, MftTrace& trace) {
  // OpenSM's reports of a timeout (3113) or a refusal (3111) name the block but not the switch.
  std::map<BlockAddress, uint64_t> failures;
  bool empty = true;
  bool shows_sets = false;
  for (std::string_view line; lines.Next(line); empty = false) {
    Scanner scan(line);
    unsigned level = 0;
    uint32_t modifier = 0;
    if (scan.SkipPast(kSet)) {
      const auto key = ReadSet(scan, lines);
      MftTrace::Sends& sends = trace.blocks[key];
      if (sends.count++ == 0) {
        sends.first_seen = fmt::format("{}:{}", lines.name(), lines.line_number());
      } else if (failures[key.second] > 0) {
        --failures[key.second];
        ++sends.retries;
      }
      shows_sets = true;
    } else if (scan.SkipPast("(MulticastForwardingTable), attr_mod") && scan.Hex(modifier)) {
      ++failures[BlockAddress::OfModifier(modifier)];
    } else if (TakeOpenSmLogPrefix(scan, level) && level == kDebugLevel) {
      shows_sets |= scan.Take("mcast_mgr_") || scan.Take("osm_mcast_mgr_");
    }
  }
  if (!empty && !shows_sets) {
    throw InputError(lines.name(),
                     "this is no capture, and no OpenSM log with the debug lines of "
                     "osm_mcast_mgr.c: run OpenSM with -D 0x0b");
  }
}

std::string FormatMftSet(Guid at, BlockAddress address) {
  return fmt::format("{} {} position {} to switch {}\n", kSet, address.block, address.position, at);
}

}  // namespace ibverify
