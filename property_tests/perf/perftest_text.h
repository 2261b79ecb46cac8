// Text and JSON in the shapes that perftest writes, for tests.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ibverify {

enum class PerftestVersion : uint8_t {
  kWithoutRate,  // Before 2012: no MsgRate, and no JSON.
  kLooseJson,    // 4.5: "MB/sec", and JSON without quotes.
  kCurrent,      // 24.07 on: "MiB/sec", and real JSON.
};

struct BandwidthRun {
  struct Row {
    uint64_t bytes = 65536;
    double gbps = 100;
  };
  std::vector<Row> rows{{}};
  PerftestVersion version = PerftestVersion::kCurrent;
  bool in_gigabits = false;
  std::string device = "mlx5_0";
  unsigned mtu = 4096;
  unsigned queue_pairs = 1;
  unsigned serial = 0;  // Makes its addresses its own.

  std::string ClientText() const;
  std::string ServerText() const;  // It has the last row alone.
  std::string ClientJson() const;  // So has this.
};

inline const std::string kPerftestRule = std::string(87, '-') + "\n";

}  // namespace ibverify
