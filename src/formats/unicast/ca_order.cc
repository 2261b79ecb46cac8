#include "src/formats/unicast/ca_order.h"

#include <bitset>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/unicast/formats.h"

namespace ibverify {
namespace {

constexpr Lid kDummy{0xFFFF};
constexpr size_t kMaxSlots = 1 << 20;

bool TakeLid(Scanner& scanner, Lid& lid) {
  std::string_view word;
  return Scanner(scanner).Take("0x") && scanner.Word(word) && word.size() == 6 &&
         Scanner(word).Hex(lid) && (lid <= kMaxUnicastLid || lid == kDummy);
}

// Rows of forwarding tables start with a LID too, but go on with a colon or a port.
bool IsSlot(Scanner scanner) {
  Lid lid{};
  unsigned port = 0;
  if (!TakeLid(scanner, lid) || scanner.Take(":") || scanner.AtEnd()) return false;
  return !scanner.Decimal(port) || !(scanner.AtEnd() || scanner.Take("#") || scanner.Take(":"));
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  return IsSlot(scanner) && (!scanner.NextLine() || IsSlot(scanner));
}

void Read(LineReader& lines, Documents& documents) {
  CaOrderDump order{.file = lines.name()};
  std::bitset<1 << 16> listed;
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    Lid lid{};
    if (!TakeLid(scanner, lid)) {
      Scanner(line).Take("0x") ? lines.Reject("expected a LID of four hex digits and a name")
                               : lines.Skip();
      continue;
    }
    lines.ContinueSection();
    if (lid != kDummy && listed[Raw(lid)]) lines.Fail(fmt::format("lid {} is listed twice", lid));
    if (order.slots.size() == kMaxSlots) lines.Fail(fmt::format("over {} slots", kMaxSlots));
    listed.set(Raw(lid));
    order.slots.push_back(lid);
  }
  if (!order.slots.empty()) documents.Add(std::move(order));
}

}  // namespace

Format CaOrderFormat() {
  return {.name = "CA order",
          .starts = Starts,
          .read = Read,
          .file_names = {"*ca-order.dump"},
          .read_by_name = true};
}

std::vector<PortId> AssembleCaOrder(const std::vector<CaOrderDump>& dumps,
                                    const Topology& topology) {
  std::vector<PortId> order;
  if (dumps.empty()) return order;
  for (const CaOrderDump& dump : dumps) {
    if (dump.slots != dumps.front().slots) {
      throw InputError(dump.file, "this CA order differs from that in " + dumps.front().file);
    }
  }
  for (const Lid lid : dumps.front().slots) {
    const PortId port = topology.PortAt(lid);
    const bool is_host = port != kNone && topology.port(port).lid == lid &&
                         !topology.IsSwitch(topology.port(port).node) &&
                         !topology.node(topology.port(port).node).aggregation;
    order.push_back(is_host ? port : kNone);
  }
  return order;
}

}  // namespace ibverify
