// A local port from which to question a fabric. It can send Get and GetTable, and nothing else.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

struct MadOptions {
  std::string device;  // Empty, and port 0, leave the choice to libibumad.
  unsigned port = 0;
  unsigned timeout_ms = 1000;  // For each of three tries.
  // Switches drop SMPs that they have no room for, so this stays modest.
  unsigned outstanding = 16;
  uint64_t m_key = 0;
};
inline constexpr unsigned kMadRetries = 2;

struct LocalPort {
  std::string device;
  unsigned number = 0;
  Lid lid = kNoLid;
  Lid sm_lid = kNoLid;
  unsigned sm_sl = 0;
  uint64_t gid_prefix = 0;
};

// Throws InputError if there is no such InfiniBand port.
LocalPort FindLocalPort(const MadOptions& options);

// The ports to leave by, hop by hop. Empty for the local node.
using DirectedRoute = std::vector<PortNum>;

// An SMP along `route`; or without one, a query to the performance agent at `lid`.
struct Get {
  const DirectedRoute* route = nullptr;
  uint16_t attribute = 0;
  uint32_t modifier = 0;
  Lid lid = kNoLid;
  PortNum port_select = 0;
};

struct SaQuery {
  uint16_t attribute = 0;
  uint64_t components = 0;
  std::span<const uint8_t> record;
  uint64_t key = 0;
};

struct SaTable {
  std::vector<uint8_t> bytes;
  size_t record_size = 0;
  // The answer ends within a record, as any past one packet does without RMPP.
  bool truncated = false;

  size_t size() const { return record_size == 0 ? 0 : bytes.size() / record_size; }
  uint8_t* operator[](size_t index) { return &bytes[index * record_size]; }
};

// Throws InputError if the port itself fails.
class MadPort {
 public:
  MadPort(LocalPort local, MadOptions options);
  MadPort(const MadPort&) = delete;
  ~MadPort();

  const LocalPort& local() const { return local_; }

  // Sends `request(i)` for each i below `count` that has one, many at a time.
  // `answer` gets the attribute's bytes, or null if none came.
  void GetAll(size_t count, const std::function<std::optional<Get>(size_t)>& request,
              const std::function<void(size_t, uint8_t* data)>& answer);

  // Empty if the SA does not answer, or refuses. Queries go one at a time, and
  // the SA is left alone for as long as it took to answer them.
  std::optional<SaTable> GetTable(const SaQuery& query);

 private:
  uint32_t Send(const Get& get);
  uint32_t Send(const SaQuery& query);
  void SendBuffer(int agent);
  // The length of the next MAD, which it leaves in the buffer; 0 if none comes.
  size_t Receive();
  uint8_t* mad();
  uint32_t received_transaction();
  void Rest(std::chrono::nanoseconds worked);

  LocalPort local_;
  MadOptions options_;
  int descriptor_ = -1;
  int smp_agent_ = -1;
  int performance_agent_ = -1;
  int sa_agent_ = -1;
  uint32_t last_transaction_ = 0;
  std::vector<uint8_t> buffer_;
  std::chrono::nanoseconds rest_owed_{0};
};

}  // namespace ibverify
