#include "verify/report/html/packed_tables.h"

#include <absl/strings/escaping.h>
#include <isa-l/igzip_lib.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <memory>
#include <stdexcept>

namespace ibverify {
namespace {

std::string Gzip(std::vector<PortNum> bytes) {
  // Bytes that do not compress are stored, with a few more for each 64 KiB.
  std::string packed(bytes.size() + bytes.size() / 1000 + 1024, '\0');
  std::vector<uint8_t> scratch(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = scratch.data();
  stream->level_buf_size = scratch.size();
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = bytes.data();
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) {
    throw std::runtime_error("cannot compress the forwarding tables for the page");
  }
  packed.resize(stream->total_out);
  return packed;
}

}  // namespace

std::vector<std::string> PackTables(const UnicastTables& tables, size_t most_bytes) {
  std::vector<std::string> blocks((tables.switch_count() + kRowsPerBlock - 1) / kRowsPerBlock);
  std::atomic<size_t> total = 0;
  tbb::parallel_for(size_t{0}, blocks.size(), [&](size_t block) {
    if (total > most_bytes) return;
    const NodeId first = block * kRowsPerBlock;
    std::vector<PortNum> rows;
    for (NodeId at = first; at < std::min(first + kRowsPerBlock, tables.switch_count()); ++at) {
      rows.insert(rows.end(), tables.row(at).begin(), tables.row(at).end());
    }
    blocks[block] = absl::Base64Escape(Gzip(std::move(rows)));
    total += blocks[block].size();
  });
  if (total > most_bytes) blocks.clear();
  return blocks;
}

}  // namespace ibverify
