#include "verify/report/html/provenance.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <filesystem>

namespace ibverify {
namespace {

constexpr size_t kMaxSources = 200;

void AddSources(Element parent, std::vector<SourceFile> sources) {
  const size_t unrelated =
      std::erase_if(sources, [](const SourceFile& source) { return source.format.empty(); });
  if (!sources.empty()) {
    const Element table = parent.Add("table", "sources");
    table.AddRow("th", {"Input", "Format", "SHA-256 of its content"});
    for (size_t i = 0; i < std::min(sources.size(), kMaxSources); ++i) {
      const SourceFile& source = sources[i];
      const std::string hash = source.sha256.empty() ? "not recorded" : source.sha256;
      table.AddRow("td",
                   {source.path, source.format, source.used ? hash : "not used: " + source.note});
    }
  }
  if (sources.size() > kMaxSources) {
    parent.Add("p", "dim",
               fmt::format("And {}, which --json lists.",
                           Count(sources.size() - kMaxSources, "more file")));
  }
  if (unrelated > 0)
    parent.Add("p", "dim", fmt::format("Passed over {}.", Count(unrelated, "unrelated file")));
}

void AddRun(Element parent, const Provenance& run, bool merges) {
  const Element facts = parent.Add("dl");
  const auto add = [&](std::string_view name, std::string_view value) {
    facts.Add("dt", "", name);
    facts.Add("dd", "", value);
  };
  if (!run.version.empty())
    add("command", fmt::format("ibverify {} (version {})", run.command, run.version));
  if (!run.rig.empty()) {
    add("rig", fmt::format("{}: {}", run.rig, RigNature(run.rig)));
  } else if (!merges) {
    add("rig", RigNature(run.rig));
  }
  if (run.fabric) add("fabric", Describe(*run.fabric));
  for (const auto& [name, value] : run.labels) add(name, value);
  if (!run.sources.empty())
    AddSources(merges ? parent.Add("details").WithSummary("Files merged") : parent, run.sources);
}

// Leaves out a date that no calendar can show, as an archive may hold any.
std::optional<int64_t> NewestEvidence(const Provenance& run) {
  constexpr int64_t kYear10000 = 253'402'300'800;
  std::optional<int64_t> newest;
  for (const SourceFile& source : run.sources) {
    if (source.used && source.modified > 0 && source.modified < kYear10000) {
      newest = std::max(newest, source.modified);
    }
  }
  return newest;
}

}  // namespace

std::string_view RigNature(std::string_view rig) {
  if (rig == "sim") return "simulated fabric";
  if (rig == "vm") return "Soft-RoCE in a VM";
  if (rig == "driver") return "kernel driver code, without an adapter";
  if (rig == "lab") return "real hosts";
  return "not stated to be simulated or real";
}

std::string FabricName(const Report& report, std::span<const std::string> evidence_paths) {
  const auto& labels = report.provenance.labels;
  if (const auto label = labels.find("fabric"); label != labels.end()) return label->second;
  if (evidence_paths.empty() || evidence_paths[0].starts_with("/dev/")) return "";
  // With a slash at the end, a file and a folder look alike.
  const std::string name =
      (std::filesystem::path(evidence_paths[0]) / "").lexically_normal().parent_path().filename();
  return name == "-" || name == ".." ? "" : name;
}

std::string DateOf(const Report& report) {
  if (std::string time = TimeOf(report.provenance); !time.empty()) return time;
  const std::optional<int64_t> newest = NewestEvidence(report.provenance);
  return newest ? fmt::format("evidence of {:%Y-%m-%d %H:%M} UTC", fmt::gmtime(*newest)) : "";
}

void AddProvenance(Element section, const Report& report) {
  const Element card = section.Add("div", "card");
  AddRun(card, report.provenance, !report.merged.empty());
  for (const Provenance& run : report.merged) {
    if (run.rig.empty() && run.labels.empty() && run.sources.empty()) continue;
    AddRun(card.Add("details").WithSummary(run.name), run, false);
  }
}

}  // namespace ibverify
