#include "verify/cli/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"

namespace ibverify {

Option EvidenceOption(bool required) {
  return {.name = "EVIDENCE",
          .help = "Files, folders or archives, recognised by content; - is standard input",
          .required = required,
          .repeats = true};
}

Evidence LoadEvidence(std::span<const std::string> paths, const Arguments& arguments,
                      Console& console) {
  std::atomic<uint64_t> bytes = 0;
  const Progress progress(console,
                          [&] { return fmt::format("reading: {} MB", bytes / 1'000'000); });
  Evidence evidence = ReadEvidence(
      paths, ParseCheckOptions(arguments),
      {.hash = WantsHashes(arguments), .progress = [&](uint64_t more) { bytes += more; }});
  if (std::ranges::none_of(evidence.sources, &SourceFile::used)) {
    throw InputError(fmt::format("{}", fmt::join(paths, ", ")),
                     "no evidence here is in a format that this command reads");
  }
  for (const SourceFile& source : evidence.sources) {
    if (source.used) console.outputs.Protect(source.path);
  }
  return evidence;
}

const Fabric& RequireTopology(const Evidence& evidence) {
  if (!evidence.fabric) {
    throw InputError("the evidence has no topology: add opensm-subnet.lst or ibnetdiscover output");
  }
  return *evidence.fabric;
}

const Fabric& RequireRoutes(const Evidence& evidence) {
  if (!RequireTopology(evidence).unicast) {
    throw InputError("the evidence has no forwarding tables: add opensm.fdbs or dump_fts output");
  }
  return *evidence.fabric;
}

}  // namespace ibverify
