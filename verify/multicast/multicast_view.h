// The multicast evidence at hand, and the words in which findings speak of it.
#pragma once

#include <string>

#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

inline constexpr std::string_view kNeedsMembers =
    "needs the groups' members: opensm-sa.dump, or saquery -m with the SA's key";

struct MulticastView {
  // The evidence has a topology and multicast tables.
  static MulticastView Of(const Evidence& evidence);

  // The ports that may send to an MLID, as the switch ports that they hang on:
  // those of its members, or without membership those that its bits deliver to.
  std::vector<PortId> SenderAttachments(Mlid mlid) const;

  // Names an MLID in a way that survives its reassignment, where the evidence allows.
  std::string Key(Mlid mlid) const;
  std::vector<std::string> TraceArguments(PortId from, Mlid mlid) const;

  const Topology& topology;
  const MulticastTables& tables;
  const Membership* membership;  // Null unless the members are known.
};

// Gathers witnesses up to the cap, and counts the violations past it.
class Findings {
 public:
  template <class Make>
  void Add(uint64_t violations, Make make) {
    violations_ += violations;
    if (witnesses_.size() < kMaxWitnesses) witnesses_.emplace_back(make()).violations = violations;
  }
  Result Judge(Status otherwise = Status::kFail) && {
    Result result = Judged(std::move(witnesses_), otherwise);
    result.violations = violations_;
    return result;
  }

 private:
  std::vector<Witness> witnesses_;
  uint64_t violations_ = 0;
};

}  // namespace ibverify
