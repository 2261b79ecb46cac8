#include "verify/report/json.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "src/fabric/input_error.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;
// Results nest eight deep. Copying a value recurses, so deeper ones are refused.
constexpr int kMaxDepth = 32;
// The member of a result that lists its metrics of each direction.
constexpr std::array<std::pair<Better, const char*>, 2> kDirections{
    {{Better::kLower, "lower_is_better"}, {Better::kHigher, "higher_is_better"}}};

Json Write(const std::string& text) { return Printable(text); }
Json Write(uint64_t number) { return number; }
Json Write(double number) {
  if (std::abs(number) < 0x1p53 && number == std::trunc(number)) return std::llround(number);
  return number;  // Not finite, it is written as null.
}
Json Write(const Place& place) {
  return {{"node", fmt::format("{}", place.node)}, {"port", place.port}};
}
Json Write(const Witness& witness);
Json Write(const Waived& waived);
Json Write(const Table::Row& row);
Json Write(const Table& table);
Json Write(const SourceFile& source);
Json Write(const Provenance& run);

template <class T>
Json Write(const std::vector<T>& items, size_t most = SIZE_MAX) {
  Json array = Json::array();
  for (size_t i = 0; i < std::min(items.size(), most); ++i) array.push_back(Write(items[i]));
  return array;
}

template <class T>
void WriteUnlessEmpty(Json& object, const char* name, const T& value) {
  if (!value.empty()) object[name] = Write(value);
}

Json Write(const Witness& witness) {
  Json json{{"text", Write(witness.text)}, {"violations", witness.violations}};
  if (witness.size > 0) json["size"] = witness.size;
  WriteUnlessEmpty(json, "key", witness.key);
  WriteUnlessEmpty(json, "part_keys", witness.part_keys);
  WriteUnlessEmpty(json, "steps", witness.steps);
  WriteUnlessEmpty(json, "places", witness.places);
  WriteUnlessEmpty(json, "frames", witness.frames);
  WriteUnlessEmpty(json, "trace", witness.trace);
  return json;
}

Json Write(const Waived& waived) {
  Json json = Write(waived.witness);
  json["reason"] = Write(waived.reason);
  WriteUnlessEmpty(json, "expires", waived.expires);
  return json;
}

Json Write(const Table::Row& row) {
  return {{"label", Write(row.label)}, {"values", Write(row.values)}};
}

Json Write(const Table& table) {
  return {
      {"name", Write(table.name)}, {"columns", Write(table.columns)}, {"rows", Write(table.rows)}};
}

Json Write(const SourceFile& source) {
  Json json{{"path", Write(source.path)}, {"used", source.used}};
  WriteUnlessEmpty(json, "format", source.format);
  WriteUnlessEmpty(json, "note", source.note);
  WriteUnlessEmpty(json, "sha256", source.sha256);
  return json;
}

Json Write(const FabricCounts& fabric) {
  return {{"switches", fabric.switches}, {"ca_ports", fabric.ca_ports}, {"links", fabric.links}};
}

Json Write(const Provenance& run) {
  Json json = Json::object();
  WriteUnlessEmpty(json, "name", run.name);
  WriteUnlessEmpty(json, "origin", run.origin);
  WriteUnlessEmpty(json, "command", run.command);
  WriteUnlessEmpty(json, "version", run.version);
  WriteUnlessEmpty(json, "rig", run.rig);
  if (run.fabric) json["fabric"] = Write(*run.fabric);
  if (run.fabric && run.fabric->link_gbps > 0) json["link_gbps"] = run.fabric->link_gbps;
  for (const auto& [name, value] : run.labels) json["labels"][Printable(name)] = Write(value);
  json["sources"] = Write(run.sources);
  return json;
}

Json WriteEntry(const Entry& entry, size_t max_witnesses) {
  Json json{{"id", Write(entry.id)}, {"status", Name(entry.status)}};
  WriteUnlessEmpty(json, "rig", entry.rig);
  WriteUnlessEmpty(json, "origin", entry.origin);
  WriteUnlessEmpty(json, "summary", entry.summary);
  WriteUnlessEmpty(json, "reason", entry.reason);
  json["violations"] = entry.violations;
  json["metrics"] = Json::object();
  for (const Metric& metric : entry.metrics) {
    json["metrics"][Printable(metric.name)] = Write(metric.value);
    for (const auto& [better, member] : kDirections) {
      if (metric.better == better) json[member].push_back(Write(metric.name));
    }
  }
  json["witnesses"] = Write(entry.witnesses, max_witnesses);
  const uint64_t left_out =
      entry.witnesses_left_out + entry.witnesses.size() - json["witnesses"].size();
  if (left_out > 0) json["witnesses_left_out"] = left_out;
  WriteUnlessEmpty(json, "waived", entry.waived);
  WriteUnlessEmpty(json, "regressions", entry.regressions);
  WriteUnlessEmpty(json, "advice", entry.advice);
  WriteUnlessEmpty(json, "tables", entry.tables);
  return json;
}

void Read(const Json& json, std::string& text) { json.get_to(text); }
void Read(const Json& json, bool& flag) { json.get_to(flag); }
void Read(const Json& json, double& number) { number = json.is_null() ? NAN : json.get<double>(); }
void Read(const Json& json, uint64_t& number) {
  if (!json.is_number_unsigned()) throw std::invalid_argument("a count is not a whole number");
  json.get_to(number);
}
void Read(const Json& json, Place& place) {
  uint64_t guid = 0;
  uint64_t port = 0;
  Read(json.at("port"), port);
  if (!absl::SimpleHexAtoi(json.at("node").get<std::string>(), &guid) || port > kMaxPortNum) {
    throw std::invalid_argument("a place is not a GUID and a port");
  }
  place = {Guid{guid}, static_cast<PortNum>(port)};
}
void Read(const Json& json, Witness& witness);
void Read(const Json& json, Waived& waived);
void Read(const Json& json, Table::Row& row);
void Read(const Json& json, Table& table);
void Read(const Json& json, SourceFile& source);
void Read(const Json& json, Provenance& run);
void Read(const Json& json, Entry& entry);

template <class T>
void Read(const Json& json, std::vector<T>& items) {
  for (const Json& item : json.get_ref<const Json::array_t&>()) Read(item, items.emplace_back());
}

template <class T>
void ReadIfThere(const Json& object, const char* name, T& value) {
  if (object.contains(name)) Read(object.at(name), value);
}

void Read(const Json& json, Witness& witness) {
  Read(json.at("text"), witness.text);
  ReadIfThere(json, "violations", witness.violations);
  ReadIfThere(json, "size", witness.size);
  ReadIfThere(json, "key", witness.key);
  ReadIfThere(json, "part_keys", witness.part_keys);
  ReadIfThere(json, "steps", witness.steps);
  ReadIfThere(json, "places", witness.places);
  ReadIfThere(json, "frames", witness.frames);
  ReadIfThere(json, "trace", witness.trace);
}

void Read(const Json& json, Waived& waived) {
  Read(json, waived.witness);
  Read(json.at("reason"), waived.reason);
  ReadIfThere(json, "expires", waived.expires);
}

void Read(const Json& json, Table::Row& row) {
  Read(json.at("label"), row.label);
  Read(json.at("values"), row.values);
}

void Read(const Json& json, Table& table) {
  Read(json.at("name"), table.name);
  Read(json.at("columns"), table.columns);
  Read(json.at("rows"), table.rows);
}

void Read(const Json& json, SourceFile& source) {
  Read(json.at("path"), source.path);
  Read(json.at("used"), source.used);
  ReadIfThere(json, "format", source.format);
  ReadIfThere(json, "note", source.note);
  ReadIfThere(json, "sha256", source.sha256);
}

void Read(const Json& json, Provenance& run) {
  ReadIfThere(json, "name", run.name);
  ReadIfThere(json, "origin", run.origin);
  ReadIfThere(json, "command", run.command);
  ReadIfThere(json, "version", run.version);
  ReadIfThere(json, "rig", run.rig);
  ReadIfThere(json, "sources", run.sources);
  if (json.contains("labels")) json.at("labels").get_to(run.labels);
  if (!json.contains("fabric")) return;
  run.fabric.emplace();
  Read(json.at("fabric").at("switches"), run.fabric->switches);
  Read(json.at("fabric").at("ca_ports"), run.fabric->ca_ports);
  Read(json.at("fabric").at("links"), run.fabric->links);
  ReadIfThere(json, "link_gbps", run.fabric->link_gbps);
}

void ReadMetrics(const Json& json, std::vector<Metric>& metrics) {
  if (!json.contains("metrics")) return;
  for (const auto& [name, value] : json.at("metrics").get_ref<const Json::object_t&>()) {
    Read(value, metrics.emplace_back(Metric{.name = name}).value);
  }
  for (const auto& [better, member] : kDirections) {
    std::vector<std::string> names;
    ReadIfThere(json, member, names);
    for (Metric& metric : metrics) {
      if (std::ranges::count(names, metric.name) > 0) metric.better = better;
    }
  }
}

void Read(const Json& json, Entry& entry) {
  Read(json.at("id"), entry.id);
  const std::string name = json.at("status");
  const auto* status = std::ranges::find(kStatuses, name, [](Status each) { return Name(each); });
  if (status == kStatuses.end()) throw std::invalid_argument("no status is called " + name);
  entry.status = *status;
  ReadIfThere(json, "rig", entry.rig);
  ReadIfThere(json, "origin", entry.origin);
  ReadIfThere(json, "summary", entry.summary);
  ReadIfThere(json, "reason", entry.reason);
  ReadIfThere(json, "violations", entry.violations);
  ReadMetrics(json, entry.metrics);
  ReadIfThere(json, "witnesses", entry.witnesses);
  ReadIfThere(json, "witnesses_left_out", entry.witnesses_left_out);
  ReadIfThere(json, "waived", entry.waived);
  ReadIfThere(json, "regressions", entry.regressions);
  ReadIfThere(json, "advice", entry.advice);
  ReadIfThere(json, "tables", entry.tables);
}

// The parser's own hook for this makes it quadratic in the length of an array.
bool NestsTooDeeply(std::string_view text) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxDepth; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > kMaxDepth;
}

std::string_view Verdict(const Report& report) {
  return Name(Fails(report) ? Status::kFail : Status::kPass);
}

// Gives `read` the parsed text, and turns each way that either can fail into an InputError.
template <class Read>
auto Parse(const std::string& file, std::string_view text, Read read) {
  try {
    if (NestsTooDeeply(text)) throw std::invalid_argument("it is nested too deeply");
    return read(Json::parse(text));
  } catch (const Json::exception& error) {
    throw InputError(file, fmt::format("not a whole results file: {}", error.what()));
  } catch (const std::invalid_argument& error) {
    throw InputError(file, fmt::format("not a sound results file: {}", error.what()));
  }
}

}  // namespace

std::string RenderJson(const Report& report, size_t max_witnesses) {
  Json json{{"schema", kSchema}, {"verdict", Verdict(report)}};
  WriteUnlessEmpty(json, "scope", report.scope);
  json.update(Write(report.provenance));
  json["results"] = Json::array();
  for (const Entry& entry : report.entries) {
    json["results"].push_back(WriteEntry(entry, max_witnesses));
  }
  WriteUnlessEmpty(json, "runs", report.merged);
  WriteUnlessEmpty(json, "notes", report.notes);
  return json.dump(2) + '\n';
}

Report ParseJson(const std::string& file, std::string_view text) {
  return Parse(file, text, [&](const Json& json) {
    if (json.at("schema") != kSchema) {
      throw InputError(file, fmt::format("has schema {}, and this release reads schema {}",
                                         json.at("schema").dump(), kSchema));
    }
    Report report;
    Read(json, report.provenance);
    Read(json.at("results"), report.entries);
    ReadIfThere(json, "runs", report.merged);
    ReadIfThere(json, "scope", report.scope);
    ReadIfThere(json, "notes", report.notes);
    if (json.at("verdict").get<std::string>() != Verdict(report)) {
      throw std::invalid_argument("its verdict contradicts its results");
    }
    return report;
  });
}

std::string RenderEntryJson(const Entry& entry, size_t max_witnesses) {
  return WriteEntry(entry, max_witnesses).dump();
}

Entry ParseEntryJson(const std::string& file, std::string_view text) {
  return Parse(file, text, [](const Json& json) {
    Entry entry;
    Read(json, entry);
    return entry;
  });
}

bool IsJson(std::string_view text) {
  // Bazel's build events and many logs are one value a line.
  return Json::accept(text) ||
         (text.starts_with('{') && Json::accept(text.substr(0, text.find('\n'))));
}

}  // namespace ibverify
