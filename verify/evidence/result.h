// What a checker says about one requirement.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

enum class Status : uint8_t { kPass, kFail, kWarn, kSkipped };

// A port, named so that it can be found again without the Topology at hand.
struct Place {
  Guid node{};
  PortNum port = 0;  // 0 is the node as a whole.
};

// One cause, with all the violations behind it.
struct Witness {
  std::string text;  // Users' text goes in raw; renderers escape it.
  // The same for the same finding in a later run, and different for any other:
  // GUIDs and port numbers, never LIDs or descriptions. Waivers match on it.
  std::string key;
  uint64_t violations = 1;
  std::vector<std::string> steps;  // Further lines, such as the turns of a cycle.
  std::vector<Place> places;       // What to mark in a drawing.
  std::vector<uint64_t> frames;    // In a capture, from 1.
  // The arguments of `ibverify trace` that show it, less the evidence.
  std::vector<std::string> trace;
  // How large the finding is, where `violations` does not say: the errors counted, the links on
  // a loop. A waiver covers it only up to the size that it had. 0 where it has no size.
  uint64_t size = 0;
  // The keys of the smaller findings that it sums up. Waivers for all of them waive it too.
  std::vector<std::string> part_keys;
};

enum class Better : uint8_t { kNeither, kLower, kHigher };

struct Metric {
  std::string name;
  double value = 0;                  // Whole numbers are written without a fraction.
  Better better = Better::kNeither;  // A baseline fails on a move the other way.
};

// Figures for a reader rather than for the verdict: a histogram, a curve, the flows of a capture.
struct Table {
  std::string name;
  std::vector<std::string> columns;  // The heading of the labels, then those of the values.
  struct Row {
    std::string label;
    std::vector<double> values;
  };
  std::vector<Row> rows;
};

struct Result {
  std::string id;
  Status status = Status::kSkipped;
  uint64_t violations = 0;  // The full count.
  std::string summary;      // "8 of 992 pairs never arrive"
  std::string reason;       // Why it was skipped.
  std::string advice;       // What to do next, where the witnesses do not make it plain.
  std::vector<Metric> metrics;
  // Every cause, worst first, in an order that the evidence alone decides.
  // Renderers cap them. A checker whose causes could run to millions may stop
  // at kMaxWitnesses; `violations` then exceeds the witnesses' sum.
  std::vector<Witness> witnesses;
  std::vector<Table> tables;
  // The options and files by which the user asked for it. See EvidenceKind::asked_by.
  std::vector<std::string> asked_by;
  std::vector<std::string> scope;  // Limits for the verdict line: "static forwarding tables only".
};

inline constexpr size_t kMaxWitnesses = 10'000;

Result Skipped(std::string reason);

// Passes without witnesses; else has the status `otherwise` and their sum as
// its violations. Sorts them by violations, keeping the order of equals.
Result Judged(std::vector<Witness> witnesses, Status otherwise = Status::kFail);

// "1 pair", "8 pairs", "11,664 switches"; give `plural` where adding an s is wrong.
std::string Count(uint64_t count, std::string_view noun, std::string_view plural = {});
// "11,664"
std::string Grouped(uint64_t number);

}  // namespace ibverify
