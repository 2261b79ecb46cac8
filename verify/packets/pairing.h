// Works out which flow answers which.
//
// An answer does not name the QP that it comes from, so it is matched by PSN
// with the requests that go the other way between the same two addresses. Many
// programs start every QP at the same PSN. A pair is therefore made only with a
// sole candidate, and is believed only if no rival turns up later.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>

#include <tuple>

#include "verify/packets/flow.h"

namespace ibverify::packets {

class Pairing {
 public:
  // A flow's request stream has begun, or is about to end.
  void AddRequester(Flow& flow);
  void RemoveRequester(Flow& flow);

  // The flow that an answer with this PSN belongs to; null if that is unclear.
  Flow* RequesterOf(Flow& responder, uint32_t psn);
  void RemoveResponder(Flow& flow);

  // Ends a flow's pair, if it has one, and settles the findings that rest on it.
  void Part(Flow& responder);

 private:
  // By the addresses of the requests, a flow's first PSN, and its QP.
  using Key = std::tuple<Endpoints, uint32_t, uint32_t>;
  using Index = absl::btree_map<Key, Flow*>;
  static constexpr size_t kMostNearby = 8;
  using Nearby = absl::InlinedVector<Flow*, kMostNearby>;

  static Nearby Near(const Index& index, const Endpoints& ends, uint32_t psn, uint32_t back);
  void Seek(Flow& responder, uint32_t psn);

  Index requesters_;
  Index responders_;
};

}  // namespace ibverify::packets
