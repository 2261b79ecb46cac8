#include "verify/report/html/provenance.h"

#include <algorithm>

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

}  // namespace

std::string_view RigNature(std::string_view rig) {
  if (rig == "sim") return "simulated fabric";
  if (rig == "vm") return "Soft-RoCE in a VM";
  if (rig == "lab") return "real hosts";
  return "not stated to be simulated or real";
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
