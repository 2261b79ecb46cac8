// A local port from which to question a fabric. It can send Get and GetTable, and nothing else.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/live/local_port.h"

namespace ibverify {

class MadChannel;

struct MadOptions {
  std::string device;  // Empty, and port 0, leave the choice to libibumad.
  unsigned port = 0;
  unsigned timeout_ms = 1000;  // For each of three tries.
  // As many as OpenSM keeps. A switch drops the SMPs that it has no room for,
  // and counts them as VL15Dropped.
  unsigned outstanding = 4;
};

// How to reach the management agent of a switch or an end port.
struct SmpTarget {
  std::vector<PortNum> route;  // The ports to leave by, hop by hop. Empty for the local node.
  uint64_t m_key = 0;
};
inline constexpr size_t kMaxRouteLength = 63;

// An SMP to `target`; or without one, a query to the performance agent at `lid`.
struct Get {
  const SmpTarget* target = nullptr;
  uint16_t attribute = 0;
  uint32_t modifier = 0;
  Lid lid = kNoLid;
  PortNum port_select = 0;
};

struct Answer {
  uint8_t* data = nullptr;  // The attribute, valid during the call. Null if there is none.
  bool refused = false;     // The node answered with an error, rather than not at all.
};

struct SaQuery {
  uint16_t attribute = 0;
  uint64_t components = 0;
  std::span<const uint8_t> record;
};

struct SaTable {
  std::vector<uint8_t> bytes;
  size_t record_size = 0;
  // The answer ends within a record, as any past one packet does without RMPP.
  bool truncated = false;

  size_t size() const { return record_size == 0 ? 0 : bytes.size() / record_size; }
  uint8_t* operator[](size_t index) { return &bytes[index * record_size]; }
};

// A MAD that is lost, or answered with Busy, is sent again. Throws InputError if
// the port itself fails.
class MadPort {
 public:
  explicit MadPort(const MadOptions& options);
  ~MadPort();

  const LocalPort& local() const { return local_; }

  // Sends `request(i)` for each i below `count` that has one, several at a time, and
  // calls `answer` once for each. They must be all SMPs, or none.
  void GetAll(size_t count, const std::function<std::optional<Get>(size_t)>& request,
              const std::function<void(size_t, Answer)>& answer);

  // Empty if the SA does not answer, or refuses. Queries go one at a time, and
  // the SA is left alone for as long as it took to answer them.
  std::optional<SaTable> GetTable(const SaQuery& query, uint64_t sa_key);

 private:
  void Rest(std::chrono::nanoseconds worked);

  LocalPort local_;
  std::unique_ptr<MadChannel> channel_;
  std::chrono::nanoseconds rest_owed_{0};
};

}  // namespace ibverify
