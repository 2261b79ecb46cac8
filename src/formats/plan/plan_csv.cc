// #Fields:StartDevice,StartPort,EndDevice,EndPort,LinkType,Speed
// leaf-1,Port 21,core-1,Blade 16_Port 2/20,Data,200000
#include "src/formats/plan/plan_csv.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <csv.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "src/fabric/input_error.h"
#include "src/formats/input/whole_text.h"

namespace ibverify {
namespace {

constexpr size_t kMaxCables = 2'000'000;

using Row = std::vector<std::string>;

// Gives `take` each row with the number of lines that came before it. False if a quote stays open.
bool ParseCsv(std::string_view text, char delimiter,
              const std::function<void(const Row&, uint64_t)>& take) {
  struct State {
    Row row;
    bool ended = false;
  } state;
  const auto end_field = [](void* bytes, size_t size, void* to) {
    static_cast<State*>(to)->row.emplace_back(Trim({static_cast<const char*>(bytes), size}));
  };
  const auto end_row = [](int, void* to) { static_cast<State*>(to)->ended = true; };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT_FINI | CSV_APPEND_NULL);
  const absl::Cleanup release = [&] { csv_free(&parser); };
  csv_set_delim(&parser, delimiter);
  csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' '; });
  // A line at a time, as the library counts none and no exception may pass through it.
  for (uint64_t line = 0; !text.empty(); ++line) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    csv_parse(&parser, text.data(), length, end_field, end_row, &state);
    text.remove_prefix(length);
    if (text.empty()) {
      // In strict mode the library reports a quote that is still open.
      csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
      if (csv_fini(&parser, end_field, end_row, &state) != 0) return false;
    }
    if (!std::exchange(state.ended, false)) continue;
    take(state.row, line);
    state.row.clear();
  }
  return true;
}

using Words = std::initializer_list<std::string_view>;

struct Columns {
  char delimiter = ',';
  std::array<std::optional<size_t>, 2> device, port;
  std::optional<size_t> speed, width, link_type;
};

// "sourceport" for "#Fields: Source Port", and "speed" for "Speed (Gb/s)".
std::string PlainHeading(std::string_view heading) {
  std::string plain = absl::AsciiStrToLower(std::string(heading.substr(0, heading.find('('))));
  std::erase_if(plain, [](char c) { return !absl::ascii_isalnum(c); });
  return absl::StrReplaceAll(plain, {{"fields", ""}, {"side", ""}});
}

bool IsOneOf(std::string_view heading, Words words) {
  return std::ranges::count(words, heading) != 0;
}

// The first column whose heading is a side and a noun, in either order. Earlier nouns win.
std::optional<size_t> FindColumn(const Row& headings, Words sides, Words nouns) {
  for (const std::string_view noun : nouns) {
    for (size_t column = 0; column < headings.size(); ++column) {
      const std::string_view heading = headings[column];
      const size_t rest = heading.size() - noun.size();
      if ((heading.starts_with(noun) && IsOneOf(heading.substr(noun.size()), sides)) ||
          (heading.ends_with(noun) && IsOneOf(heading.substr(0, rest), sides))) {
        return column;
      }
    }
  }
  return std::nullopt;
}

Columns FindColumns(Row headings, char delimiter) {
  for (std::string& heading : headings) heading = PlainHeading(heading);
  const Words near{"start", "source", "src", "from", "local", "a", "aend", "enda", "1"};
  const Words far{"end",      "destination", "dest", "dst",  "target", "to",   "remote", "peer",
                  "neighbor", "b",           "bend", "endb", "z",      "zend", "2"};
  const Words devices{"device", "devicename", "node", "nodename", "hostname", "host",
                      "switch", "system",     "",     "name",     "guid"};
  const Words ports{"port",      "portname",  "portnumber", "portnum",
                    "portlabel", "interface", "termination"};
  Columns columns{
      .delimiter = delimiter,
      .device = {FindColumn(headings, near, devices), FindColumn(headings, far, devices)},
      .port = {FindColumn(headings, near, ports), FindColumn(headings, far, ports)},
      .speed = FindColumn(headings, {"", "link", "planned", "expected"},
                          {"speed", "rate", "bandwidth", "gbps"}),
      .width = FindColumn(headings, {"", "link", "planned", "expected"}, {"width", "lanes"}),
      .link_type = FindColumn(headings, {"link"}, {"type"})};
  // "Device,Port,Peer Device,Peer Port"
  if (!columns.device[0] && !columns.port[0]) {
    columns.device[0] =
        FindColumn(headings, {""}, {"device", "node", "hostname", "host", "switch"});
    columns.port[0] = FindColumn(headings, {""}, ports);
  }
  return columns;
}

std::optional<Columns> ColumnsOf(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  for (const char delimiter : {',', ';', '\t'}) {
    if (std::ranges::count(line, delimiter) < 3) continue;
    Columns columns;
    ParseCsv(line, delimiter,
             [&](const Row& row, uint64_t) { columns = FindColumns(row, delimiter); });
    if (columns.device[0] && columns.device[1] && columns.port[0] && columns.port[1])
      return columns;
  }
  return std::nullopt;
}

bool TakeSpeedName(Scanner& scan, Speed& speed) {
  for (auto each = Raw(Speed::kXdr); each != 0; --each) {
    // FDR comes after FDR10 in Speed, and is the start of its name.
    if (static_cast<Speed>(each) == Speed::kFdr && Scanner(scan).Take("FDR10")) continue;
    if (!scan.Take(Name(static_cast<Speed>(each)))) continue;
    speed = static_cast<Speed>(each);
    return true;
  }
  return false;
}

// "4xNDR", "NDR", "NDR200", "400G", "400 Gb/s", or as UFM has it, "400000" Mb/s.
bool ParseRate(std::string_view text, PlannedCable& cable) {
  Scanner scan(text);
  if (scan.AtEnd() || SameWord(text, "N/A") || text == "-") return true;
  uint8_t lanes = 0;
  if (Scanner ahead = scan; ahead.Decimal(lanes) && ahead.Take("x")) {
    cable.rate.lanes = lanes;
    scan = ahead;
  }
  if (TakeSpeedName(scan, cable.rate.speed) && scan.AtEnd()) return true;
  const std::string_view rest = Trim(scan.rest());
  double number = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
  if (error != std::errc() || !(number > 0 && number < 1e8)) return false;
  scan = Scanner({end, rest.end()});
  if (cable.rate.lanes != 0 && cable.rate.speed == Speed::kUnknown) {
    cable.rate.speed = SpeedOfLane(static_cast<unsigned>(number));  // "4x100"
    return cable.rate.speed != Speed::kUnknown;
  }
  if (scan.Take("x")) {  // "NDR 4x"
    cable.rate.lanes = static_cast<uint8_t>(std::min(number, 255.0));
    return scan.AtEnd();
  }
  const bool megabits = scan.Take("M") || (scan.AtEnd() && number >= 2000);
  cable.gbps = megabits ? number / 1000 : number;
  return megabits || scan.Take("G") || scan.AtEnd();
}

// A sheet of a rack's cables may list those of other networks too.
bool IsOtherNetwork(std::string_view link_type) {
  return IsOneOf(PlainHeading(link_type),
                 {"power", "console", "serial", "mgmt", "management", "ethernet"});
}

class Reader {
 public:
  Reader(const Columns& columns, const std::string& file) : columns_(columns), file_(file) {}

  void ReadRow(const Row& row, uint64_t line) {
    const auto cell = [&](std::optional<size_t> column) {
      return column && *column < row.size() ? row[*column] : std::string();
    };
    PlannedCable cable{.a = {cell(columns_.device[0]), cell(columns_.port[0])},
                       .b = {cell(columns_.device[1]), cell(columns_.port[1])},
                       .where = fmt::format("{}:{}", file_, line)};
    const auto is_blank = [](const PlannedEnd& end) {
      return end.device.empty() && end.port.empty();
    };
    if (headings_.empty()) headings_ = row;
    // Notes, a repeated heading, and ports that are to stay free.
    if (row == headings_ || (row.front().starts_with('#') && row.size() < headings_.size())) return;
    const size_t last =
        std::max(std::ranges::max(columns_.device), std::ranges::max(columns_.port)).value_or(0);
    if (row.size() <= last && row.size() > 1 && !(is_blank(cable.a) && is_blank(cable.b))) {
      throw InputError(file_, line,
                       fmt::format("the row is cut short: it has {} fields, and the heading {}",
                                   row.size(), headings_.size()));
    }
    if (is_blank(cable.a) || is_blank(cable.b) || IsOtherNetwork(cell(columns_.link_type))) return;
    if (cable.a.device.empty() || cable.b.device.empty()) {
      throw InputError(file_, line, "a port has no device beside it");
    }
    // A column of numbers with an empty cell in it is often saved as fractions.
    for (std::string* port : {&cable.a.port, &cable.b.port}) {
      if (port->ends_with(".0") && port->find_first_not_of("0123456789") == port->size() - 2)
        port->resize(port->size() - 2);
    }
    if (const std::string speed = cell(columns_.speed); !ParseRate(speed, cable)) {
      throw InputError(
          file_, line,
          fmt::format("'{}' is no rate; write it as 4xNDR, NDR, 400G or 400000", speed));
    }
    if (const std::string width = cell(columns_.width);
        !width.empty() && !Scanner(width).Decimal(cable.rate.lanes)) {
      throw InputError(file_, line, fmt::format("'{}' is no width; write it as 4x", width));
    }
    if (cables_.size() == kMaxCables)
      throw InputError(file_, line, "the plan has over 2,000,000 rows");
    cables_.push_back(std::move(cable));
  }

  std::vector<PlannedCable> Finish() && { return std::move(cables_); }

 private:
  const Columns& columns_;
  const std::string& file_;
  Row headings_;
  std::vector<PlannedCable> cables_;
};

void Read(LineReader& lines, Documents& documents) {
  // Cells that were pasted have no-break spaces, and Excel on a Mac ends lines in a carriage
  // return.
  const std::string text =
      absl::StrReplaceAll(WholeText(lines), {{"\xc2\xa0", " "}, {"\r\n", "\n"}, {"\r", "\n"}});
  const std::optional<Columns> columns = ColumnsOf(text);
  if (!columns) {
    lines.Fail(
        "no row has the headings of a plan, such as StartDevice,StartPort,EndDevice,EndPort "
        "or Source,Source Port,Destination,Destination Port");
  }
  Reader reader(*columns, lines.name());
  const uint64_t first_line = lines.line_number() + 1;
  if (!ParseCsv(text, columns->delimiter,
                [&](const Row& row, uint64_t above) { reader.ReadRow(row, first_line + above); })) {
    throw InputError(lines.name(), "a quote is never closed; is the file cut short?");
  }
  documents.Add(std::move(reader).Finish());
}

}  // namespace

Format PlanCsvFormat() {
  return {.name = "cabling plan",
          .starts = [](std::string_view text) { return ColumnsOf(text).has_value(); },
          .read = Read,
          .file_names = {"*.csv", "*.ndt", "*.tsv"},
          .read_by_name = true};
}

}  // namespace ibverify
