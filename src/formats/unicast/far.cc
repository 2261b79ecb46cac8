// ibdiagnet2.far, read only as far as it takes to see whether adaptive routing is on.
#include "src/formats/input/scanner.h"
#include "src/formats/topology/switch_settings.h"
#include "src/formats/unicast/formats.h"

namespace ibverify {
namespace {

bool Starts(std::string_view text) {
  Scanner scanner(text);
  if (scanner.Take("File version:")) return scanner.NextLine() && scanner.Take("Switch");
  if (!scanner.Take("Switch 0x")) return false;
  while (scanner.NextLine() && !scanner.Take("Switch")) {
    if (scanner.Take("Groups Definition:")) return true;
  }
  return false;
}

void Read(LineReader& lines, Documents& documents) {
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    Lid lid{};
    std::string_view static_port;
    if (scanner.PrefixedHex(lid) && scanner.Word(static_port) &&
        (scanner.Take("Free") || scanner.Take("HBF"))) {
      return documents.Add(
          AdaptiveRoutingSign{fmt::format("{}:{}", lines.name(), lines.line_number())});
    }
  }
}

}  // namespace

Format FarFormat() {
  return {.name = "adaptive routing tables", .starts = Starts, .read = Read, .bulky = true};
}

}  // namespace ibverify
