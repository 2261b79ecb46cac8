#include "verify/gate/baseline_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/input/whole_text.h"
#include "src/formats/toml/toml.h"
#include "verify/perf/samples.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

// Format 2 adds `size`, `nodes` and `cables` to format 1.
constexpr int64_t kFormat = 2;

constexpr std::string_view kHeading =
    R"(# An ibverify baseline: what was checked, and the findings that are let through.
# Give each waiver its real reason and, if it should lapse, `expires = YYYY-MM-DD`.
# Writing this file again keeps both.
)";

template <class T>
std::string Toml(const T& value) {
  std::ostringstream text;
  text << toml::toml_formatter(toml::value<T>(value), toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string Quoted(std::string_view text) { return Toml(Printable(text)); }

// TOML's integers must fit 64 bits; fmt writes those that might not with an exponent.
std::string Number(double value) { return fmt::format("{}", value); }

std::string Render(const Target& target, std::string_view id_key) {
  std::string text = fmt::format("{} = {}\n", id_key, Quoted(target.id));
  if (!target.rig.empty()) text += fmt::format("rig = {}\n", Quoted(target.rig));
  if (!target.origin.empty()) text += fmt::format("origin = {}\n", Quoted(target.origin));
  return text;
}

std::string Render(const Table& samples) {
  std::vector<std::string> columns;
  for (const std::string& column : samples.columns) columns.push_back(Quoted(column));
  std::string text = fmt::format("columns = [{}]\nsamples = [\n", fmt::join(columns, ", "));
  for (const Table::Row& row : samples.rows) {
    text += "  [" + Quoted(row.label);
    for (const double value : row.values) text += ", " + Number(value);
    text += "],\n";
  }
  return text + "]\n";
}

std::string Render(const HeldFabric& fabric) {
  std::string text = "nodes = [\n";
  for (const auto& [guid, name] : fabric.names) {
    text += fmt::format("  {},\n", Quoted(fmt::format("{} {}", guid, name)));
  }
  text += "]\ncables = [\n";
  for (const auto& [a, b, rate] : fabric.cables) {
    text += fmt::format("  \"{}/{} {}/{} {}x{}\",\n", a.guid, a.port, b.guid, b.port, rate.lanes,
                        Name(rate.speed));
  }
  return text + "]\n";
}

// "0x0002c90000200003/7"
bool TakeEnd(Scanner& scan, HeldFabric::End& end) {
  uint64_t guid = 0;
  if (!scan.PrefixedHex(guid) || !scan.Take("/") || !scan.Decimal(end.port)) return false;
  end.guid = Guid{guid};
  return true;
}

class Parser {
 public:
  explicit Parser(const std::string& file) : file_(file) {}

  Baseline Parse(const toml::table& root) const {
    if (const auto format = Get<int64_t>(root, "format"); format < 1 || format > kFormat) {
      Fail(*root.get("format"), fmt::format("this release reads formats 1 to {}", kFormat));
    }
    AllowOnly(root, {"format", "requirement", "waiver", "end"});
    if (!root.contains("end")) throw InputError(file_, "cut short: the [end] line is missing");
    AllowOnly(As<toml::table>(*root.get("end"), "end"), {});
    Baseline baseline;
    std::set<Target> targets;
    for (const toml::node& node : List(root, "requirement")) {
      baseline.requirements.push_back(ParseAccepted(As<toml::table>(node, "requirement")));
      if (!targets.insert(baseline.requirements.back().target).second) {
        Fail(node, "this requirement is listed twice");
      }
    }
    std::set<std::pair<Target, std::string>> findings;
    for (const toml::node& node : List(root, "waiver")) {
      const Waiver& waiver =
          baseline.waivers.emplace_back(ParseWaiver(As<toml::table>(node, "waiver")));
      if (!findings.emplace(waiver.target, waiver.finding).second) {
        Fail(node, "this finding is waived twice");
      }
    }
    return baseline;
  }

 private:
  [[noreturn]] void Fail(const toml::node& node, std::string_view cause) const {
    throw InputError(file_, node.source().begin.line, cause);
  }

  template <class T>
  const T& As(const toml::node& node, std::string_view key) const {
    if (!node.is<T>()) Fail(node, fmt::format("`{}` has the wrong type", key));
    return *node.as<T>();
  }

  template <class T>
  T Value(const toml::node& node, std::string_view key) const {
    const std::optional<T> value = node.value<T>();
    if (!value) Fail(node, fmt::format("`{}` has the wrong type", key));
    return *value;
  }

  template <class T>
  T Get(const toml::table& table, std::string_view key, std::optional<T> otherwise = {}) const {
    if (table.contains(key)) return Value<T>(*table.get(key), key);
    if (!otherwise) Fail(table, fmt::format("`{}` is missing", key));
    return *otherwise;
  }

  const toml::array& List(const toml::table& table, std::string_view key) const {
    static const toml::array kEmpty;
    return table.contains(key) ? As<toml::array>(*table.get(key), key) : kEmpty;
  }

  // A misspelt `expires` would otherwise waive a finding for ever.
  void AllowOnly(const toml::table& table, std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, node] : table) {
      if (std::ranges::count(keys, key.str()) == 0) {
        Fail(node, fmt::format("`{}` has no meaning here", key.str()));
      }
    }
  }

  Target ParseTarget(const toml::table& table, std::string_view id_key) const {
    return {Get<std::string>(table, id_key), Get<std::string>(table, "rig", ""),
            Get<std::string>(table, "origin", "")};
  }

  Table ParseSamples(const toml::table& table) const {
    Table samples{.name = std::string(kSamplesTable)};
    for (const toml::node& column : List(table, "columns")) {
      samples.columns.push_back(Value<std::string>(column, "columns"));
    }
    for (const toml::node& node : List(table, "samples")) {
      const auto& cells = As<toml::array>(node, "samples");
      if (cells.empty()) Fail(node, "a row of samples has no label");
      Table::Row& row =
          samples.rows.emplace_back(Table::Row{Value<std::string>(cells[0], "samples")});
      for (size_t i = 1; i < cells.size(); ++i)
        row.values.push_back(Value<double>(cells[i], "samples"));
    }
    return samples;
  }

  HeldFabric ParseFabric(const toml::table& table) const {
    HeldFabric fabric;
    for (const toml::node& node : List(table, "nodes")) {
      Scanner scan(Value<std::string_view>(node, "nodes"));
      uint64_t guid = 0;
      if (!scan.PrefixedHex(guid)) Fail(node, "a node is a GUID and a name");
      fabric.names[Guid{guid}] = Trim(scan.rest());
    }
    for (const toml::node& node : List(table, "cables")) {
      Scanner scan(Value<std::string_view>(node, "cables"));
      auto& [a, b, rate] = fabric.cables.emplace_back();
      if (!TakeEnd(scan, a) || !TakeEnd(scan, b) || !scan.Decimal(rate.lanes) || !scan.Take("x") ||
          Name(rate.speed = SpeedNamed(scan.rest())) != scan.rest()) {
        Fail(node, "a cable is two ports and a rate, as in \"0x10/1 0x21/1 4xEDR\"");
      }
      if (b < a) std::swap(a, b);
    }
    return fabric;
  }

  Accepted ParseAccepted(const toml::table& table) const {
    AllowOnly(table, {"id", "rig", "origin", "passed", "metrics", "columns", "samples", "nodes",
                      "cables"});
    Accepted accepted{ParseTarget(table, "id"), Get<bool>(table, "passed", false)};
    if (const toml::node* metrics = table.get("metrics")) {
      for (const auto& [name, node] : As<toml::table>(*metrics, "metrics")) {
        const auto value = Value<double>(node, name);
        if (std::isnan(value)) Fail(node, fmt::format("`{}` is not a number", name.str()));
        accepted.metrics[std::string(name.str())] = value;
      }
    }
    if (table.contains("samples")) accepted.samples = ParseSamples(table);
    if (table.contains("cables")) accepted.fabric = ParseFabric(table);
    return accepted;
  }

  Waiver ParseWaiver(const toml::table& table) const {
    AllowOnly(table, {"requirement", "rig", "origin", "finding", "text", "violations", "size",
                      "reason", "expires"});
    Waiver waiver{ParseTarget(table, "requirement"), Get<std::string>(table, "finding"),
                  Get<std::string>(table, "text", ""), Get<uint64_t>(table, "violations", 1),
                  Get<std::string>(table, "reason")};
    waiver.size = Get<uint64_t>(table, "size", 0);
    if (Trim(waiver.reason).empty()) Fail(*table.get("reason"), "a waiver needs a reason");
    if (const toml::node* expires = table.get("expires")) {
      waiver.expires = expires->is_date() ? Toml(**expires->as_date()) : expires->value_or("");
      if (!IsDate(waiver.expires)) Fail(*expires, "`expires` must be a date, as YYYY-MM-DD");
    }
    return waiver;
  }

  const std::string& file_;
};

}  // namespace

std::string RenderBaseline(const Baseline& baseline) {
  std::string text = fmt::format("{}format = {}\n", kHeading, kFormat);
  for (const Accepted& accepted : baseline.requirements) {
    text += fmt::format("\n[[requirement]]\n{}passed = {}\n", Render(accepted.target, "id"),
                        accepted.passed);
    for (const auto& [name, value] : accepted.metrics) {
      text += fmt::format("metrics.{} = {}\n", Quoted(name), Number(value));
    }
    if (accepted.samples) text += Render(*accepted.samples);
    if (accepted.fabric) text += Render(*accepted.fabric);
  }
  for (const Waiver& waiver : baseline.waivers) {
    text += fmt::format("\n[[waiver]]\n{}finding = {}\ntext = {}\nviolations = {}\n",
                        Render(waiver.target, "requirement"), Quoted(waiver.finding),
                        Quoted(waiver.text), waiver.violations);
    if (waiver.size > 0) text += fmt::format("size = {}\n", waiver.size);
    text += fmt::format("reason = {}\n", Toml(waiver.reason));
    if (!waiver.expires.empty()) text += fmt::format("expires = {}\n", waiver.expires);
  }
  return text + "\n# Without this line, the file is taken to be cut short.\n[end]\n";
}

Baseline ParseBaseline(const std::string& file, std::string_view text) {
  return Parser(file).Parse(ParseToml(file, text, "not a baseline: "));
}

Baseline ReadBaseline(const std::string& path) { return ParseBaseline(path, WholeText(path)); }

bool IsDate(std::string_view text) {
  try {
    const std::optional day =
        ParseToml("", fmt::format("day = {}", text))["day"].value<toml::date>();
    return day && Toml(*day) == text;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace ibverify
