// An area of conformance: the formats it reads and the requirements it holds them to.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

// Something that a requirement cannot be checked without.
struct EvidenceKind {
  std::string_view missing;  // The reason for skipping: "no forwarding tables were given".
  bool (*given)(const Evidence& evidence);
  // How the user asked for a verdict that rests on it, such as "--plan" or a file's name; empty
  // if they did not. Unless some requirement that needs it is then checked, the command exits 2.
  std::string (*asked_by)(const Evidence& evidence) = nullptr;
  // What a verdict that rests on it does not cover; empty if there is no such limit.
  std::string (*scope)(const Evidence& evidence) = nullptr;
};

struct Requirement {
  std::string_view id;
  // Called only when all of `needs` is given. Does no I/O, and leaves Result::id to the caller.
  // Returns Skipped() if that evidence leaves nothing to check, and throws InputError if it
  // proves incomplete.
  Result (*check)(const Subject& subject);
  std::vector<EvidenceKind> needs;  // The first that is missing gives the reason.
};

struct Area {
  std::vector<Format> formats;
  // Checks the area's documents against each other and against `evidence.fabric`, and attaches
  // the outcome. Throws InputError where they disagree.
  std::function<void(Documents& documents, Evidence& evidence)> assemble;
  std::vector<Requirement> requirements;
};

// Records why the evidence lacks `kind`, such as a switch that did not answer.
inline void ExplainAbsence(const EvidenceKind& kind, std::string reason, Evidence& evidence) {
  evidence.absences[std::string(kind.missing)] = std::move(reason);
}

// Checks a requirement, or skips it for the evidence that it lacks.
Result Judge(const Requirement& requirement, const Subject& subject);

// Runs each area's `assemble`, in order.
Evidence Assemble(std::span<const Area> areas, Reading reading);
std::vector<Format> FormatsOf(std::span<const Area> areas);

// The first file that the user named and that was read in one of these formats; empty if none.
std::string NamedFile(const Evidence& evidence, std::initializer_list<std::string_view> formats);

// For EvidenceKind::given.
template <class T>
bool Has(const Evidence& evidence) {
  return evidence.Find<T>() != nullptr;
}

extern const EvidenceKind kTopology;
extern const EvidenceKind kForwardingTables;

}  // namespace ibverify
