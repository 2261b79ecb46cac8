#include "verify/report/prometheus/prometheus.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <utility>

#include "verify/report/printable.h"

namespace ibverify {
namespace {

// `,name="value"`. Prometheus takes an empty label for a missing one.
std::string LabelText(std::string_view name, std::string_view value) {
  if (value.empty()) return "";
  return fmt::format(",{}=\"{}\"", name,
                     absl::StrReplaceAll(Printable(value), {{"\\", "\\\\"}, {"\"", "\\\""}}));
}

std::string Number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

class Exposition {
 public:
  // With these on every series, the files of several commands and fabrics can share a folder.
  explicit Exposition(const Provenance& run)
      : common_(LabelText("command", run.command) +
                LabelText("fabric", run.labels.contains("fabric") ? run.labels.at("fabric") : "")) {
  }

  // The samples that follow belong to it. A gauge without samples is left out.
  void Gauge(std::string_view name, std::string_view help) {
    name_ = fmt::format("ibverify_{}", name);
    heading_ = fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help);
  }

  void Sample(const std::string& labels, double value) {
    const std::string all = common_ + labels;
    text += std::exchange(heading_, "");
    text += fmt::format("{}{} {}\n", name_, all.empty() ? "" : "{" + all.substr(1) + "}",
                        Number(value));
  }

  std::string text;

 private:
  std::string common_;
  std::string name_;
  std::string heading_;
};

struct Labelled {
  const Entry& entry;
  std::string labels;
};

// A collector refuses a file that has a series twice, and a merged report may repeat a requirement.
std::vector<Labelled> LabelEach(const Report& report) {
  std::vector<Labelled> all;
  std::map<std::string, unsigned> uses;
  for (const Entry& entry : report.entries) {
    std::string labels =
        LabelText("id", entry.id) + LabelText("rig", entry.rig) + LabelText("origin", entry.origin);
    if (const unsigned use = ++uses[labels]; use > 1) {
      labels += LabelText("repeat", std::to_string(use));
    }
    all.push_back({entry, std::move(labels)});
  }
  return all;
}

void AddRequirements(const std::vector<Labelled>& entries, Exposition& out) {
  out.Gauge("requirement_status",
            "1 for the status that the requirement has, and 0 for the others.");
  for (const auto& [entry, labels] : entries) {
    for (const Status status : kStatuses) {
      out.Sample(labels + LabelText("status", Name(status)), entry.status == status ? 1 : 0);
    }
  }
  out.Gauge("requirement_violations", "Violations, waived ones included. Absent if not checked.");
  for (const auto& [entry, labels] : entries) {
    if (entry.checked()) out.Sample(labels, entry.violations);
  }
  out.Gauge("requirement_waived_findings", "Findings that the baseline lets through.");
  for (const auto& [entry, labels] : entries) {
    if (entry.checked()) out.Sample(labels, entry.waived.size());
  }
  out.Gauge("requirement_metric", "What the requirement measured, by the names in the results.");
  for (const auto& [entry, labels] : entries) {
    std::map<std::string_view, double> by_name;
    for (const Metric& metric : entry.metrics) by_name[metric.name] = metric.value;
    for (const auto& [name, value] : by_name) out.Sample(labels + LabelText("metric", name), value);
  }
}

void AddRun(const Provenance& run, Exposition& out) {
  if (run.fabric) {
    out.Gauge("fabric_switches", "Switches in the topology.");
    out.Sample("", run.fabric->switches);
    out.Gauge("fabric_ca_ports", "Cabled ports of channel adapters in the topology.");
    out.Sample("", run.fabric->ca_ports);
    out.Gauge("fabric_links", "Cables in the topology.");
    out.Sample("", run.fabric->links);
  }
  std::optional<int64_t> newest;
  for (const SourceFile& source : run.sources) {
    if (source.used) newest = std::max(newest, source.modified);
  }
  out.Gauge("evidence_timestamp_seconds", "When the newest file of the evidence was written.");
  if (newest) out.Sample("", *newest);
  out.Gauge("build_info", "The version that wrote this file.");
  out.Sample(LabelText("version", run.version), 1);
}

}  // namespace

std::string RenderPrometheus(const Report& report) {
  Exposition out(report.provenance);
  out.Gauge("passed", "1 if no requirement fails, and 0 if one does.");
  out.Sample("", Fails(report) ? 0 : 1);
  AddRequirements(LabelEach(report), out);
  AddRun(report.provenance, out);
  return out.text;
}

}  // namespace ibverify
