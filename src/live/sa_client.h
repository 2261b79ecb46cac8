// Questions the subnet administrator, with its key for as long as that seems to be right.
#pragma once

#include "src/live/mad_port.h"

namespace ibverify {

// OpenSM's, unless its sa_key option says otherwise.
inline constexpr uint64_t kDefaultSaKey = 1;

// An SA drops a query with a wrong key, and some drop most queries that have none. A kind
// of query that was dropped, and never answered, is not sent again.
class SaClient {
 public:
  SaClient(MadPort& port, uint64_t key) : port_(port), keyed_{key, key == 0} {}

  // Each is empty if the SA does not answer.
  std::optional<SaTable> AskWithKey(const SaQuery& query) { return Ask(query, keyed_); }
  std::optional<SaTable> AskWithoutKey(const SaQuery& query) { return Ask(query, keyless_); }
  std::optional<SaTable> AskEitherWay(const SaQuery& query) {
    std::optional<SaTable> table = AskWithKey(query);
    return table ? table : AskWithoutKey(query);
  }

  MadPort& port() { return port_; }

 private:
  struct Way {
    uint64_t key = 0;
    bool dropped = false;
    bool answered = false;
  };

  std::optional<SaTable> Ask(const SaQuery& query, Way& way) {
    if (way.dropped) return std::nullopt;
    std::optional<SaTable> table = port_.GetTable(query, way.key);
    way.answered |= table.has_value();
    way.dropped = !way.answered;
    return table;
  }

  MadPort& port_;
  Way keyed_;
  Way keyless_;
};

}  // namespace ibverify
