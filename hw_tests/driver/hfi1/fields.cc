#include "hw_tests/driver/hfi1/fields.h"

#include <algorithm>

#include "hw_tests/driver/case.h"
#include "hw_tests/driver/hfi1/tid_packet.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using transport::Header;
using transport::HeaderFormat;

// Some bits of a word that starts `offset` bytes into its header.
struct Field {
  std::string_view name;
  uint8_t offset, bytes, shift, bits;
};

constexpr Field kLrh[] = {{"LRH.VL", 0, 1, 4, 4},    {"LRH.LVer", 0, 1, 0, 4},
                          {"LRH.SL", 1, 1, 4, 4},    {"LRH.LNH", 1, 1, 0, 4},
                          {"LRH.DLID", 2, 2, 0, 16}, {"LRH.PktLen", 4, 2, 0, 16},
                          {"LRH.SLID", 6, 2, 0, 16}};
constexpr Field k16B[] = {
    {"16B.L4", 8, 4, 0, 8},          {"16B.SLID[19:0]", 0, 4, 0, 20},  {"16B.Length", 0, 4, 20, 11},
    {"16B.BECN", 0, 4, 31, 1},       {"16B.DLID[19:0]", 4, 4, 0, 20},  {"16B.SC", 4, 4, 20, 5},
    {"16B.RC", 4, 4, 25, 3},         {"16B.FECN", 4, 4, 28, 1},        {"16B.L2", 4, 4, 29, 3},
    {"16B.SLID[23:20]", 8, 4, 8, 4}, {"16B.DLID[23:20]", 8, 4, 12, 4}, {"16B.P_Key", 8, 4, 16, 16},
    {"16B.Entropy", 12, 4, 0, 32}};
constexpr Field kGrh[] = {{"GRH.IPVer", 0, 4, 28, 4},          {"GRH.TClass", 0, 4, 20, 8},
                          {"GRH.FlowLabel", 0, 4, 0, 20},      {"GRH.PayLen", 4, 2, 0, 16},
                          {"GRH.NxtHdr", 6, 1, 0, 8},          {"GRH.HopLmt", 7, 1, 0, 8},
                          {"GRH.SGID's prefix", 8, 8, 0, 64},  {"GRH.SGID's GUID", 16, 8, 0, 64},
                          {"GRH.DGID's prefix", 24, 8, 0, 64}, {"GRH.DGID's GUID", 32, 8, 0, 64}};
constexpr Field kBth[] = {{"BTH.OpCode", 0, 1, 0, 8}, {"BTH.PSN", 8, 4, 0, 31},
                          {"BTH.AckReq", 8, 1, 7, 1}, {"BTH.SE", 1, 1, 7, 1},
                          {"BTH.TVer", 1, 1, 0, 4},   {"BTH.P_Key", 2, 2, 0, 16},
                          {"BTH.DestQP", 5, 3, 0, 24}};
constexpr Field kBth9B[] = {{"BTH.MigReq", 1, 1, 6, 1},
                            {"BTH.PadCnt", 1, 1, 4, 2},
                            {"BTH.FECN", 4, 1, 7, 1},
                            {"BTH.BECN", 4, 1, 6, 1},
                            {"BTH.Reserved", 4, 1, 0, 6}};
constexpr Field kBth16B[] = {
    {"BTH.PadCnt", 1, 1, 4, 3}, {"BTH.MigReq", 4, 1, 7, 1}, {"BTH.Reserved", 4, 1, 0, 7}};
constexpr Field kReth[] = {
    {"RETH.VA", 0, 8, 0, 64}, {"RETH.R_Key", 8, 4, 0, 32}, {"RETH.DMALen", 12, 4, 0, 32}};
constexpr Field kAtomicEth[] = {{"AtomicETH.VA", 0, 8, 0, 64},
                                {"AtomicETH.R_Key", 8, 4, 0, 32},
                                {"AtomicETH.SwapDt", 12, 8, 0, 64},
                                {"AtomicETH.CmpDt", 20, 8, 0, 64}};
constexpr Field kAeth[] = {{"AETH.Syndrome", 0, 1, 0, 8}, {"AETH.MSN", 1, 3, 0, 24}};
constexpr Field kAtomicAckEth[] = {{"AtomicAckETH.OrigRemDt", 0, 8, 0, 64}};
constexpr Field kImmDt[] = {{"ImmDt", 0, 4, 0, 32}};
constexpr Field kIeth[] = {{"IETH.R_Key", 0, 4, 0, 32}};

struct Part {
  std::span<const Field> fields;
  size_t offset = 0;
  bool little_endian = false;
};

// A wrong opcode or extension header also makes the lengths wrong, so the link header is last.
std::vector<Part> PartsOf(const Header& header) {
  const bool is_16b = header.format == HeaderFormat::k16B;
  const size_t link_size = is_16b ? capture::k16BHeaderSize : capture::kLrhSize;
  std::vector<Part> parts{{kBth, header.bth_offset}};
  size_t offset = header.bth_offset + capture::kBthSize;
  const auto add = [&](capture::Extension extension, std::span<const Field> fields) {
    if (!capture::kOpcodes[header.transport()[0]].has(extension)) return;
    parts.push_back({fields, offset});
    offset += capture::SizeOf(extension);
  };
  add(capture::kReth, kReth);
  add(capture::kAtomicEth, kAtomicEth);
  add(capture::kAeth, kAeth);
  add(capture::kAtomicAckEth, kAtomicAckEth);
  add(capture::kImmDt, kImmDt);
  add(capture::kIeth, kIeth);
  parts.push_back(is_16b ? Part{kBth16B, header.bth_offset} : Part{kBth9B, header.bth_offset});
  if (header.bth_offset > link_size) parts.push_back({kGrh, link_size});
  parts.push_back(is_16b ? Part{k16B, 0, true} : Part{kLrh});
  return parts;
}

uint64_t Read(const Header& header, const Part& part, const Field& field) {
  uint64_t word = 0;
  for (size_t i = 0; i < field.bytes; ++i) {
    const size_t byte = part.little_endian ? field.bytes - 1 - i : i;
    word = word << 8 | header.storage[part.offset + field.offset + byte];
  }
  return word >> field.shift & UINT64_MAX >> (64 - field.bits);
}

}  // namespace

std::optional<std::string> Difference(const Header& in_linux, const Header& in_reference) {
  if (in_linux.format == in_reference.format &&
      std::ranges::equal(in_linux.bytes(), in_reference.bytes())) {
    return std::nullopt;
  }
  const auto both = [](std::string_view what, const auto& found, const auto& expected) {
    return fmt::format("{} is {} in Linux and {} in the reference", what, found, expected);
  };
  const auto format = [](const Header& header) {
    const bool is_16b = header.format == HeaderFormat::k16B;
    return fmt::format("{} {} a GRH", is_16b ? "16B" : "9B",
                       header.bth_offset > capture::k16BHeaderSize ? "with" : "without");
  };
  if (format(in_linux) != format(in_reference)) {
    return both("the format", format(in_linux), format(in_reference));
  }
  for (const Part& part : PartsOf(in_reference)) {
    for (const Field& field : part.fields) {
      const uint64_t found = Read(in_linux, part, field);
      const uint64_t expected = Read(in_reference, part, field);
      if (found == expected) continue;
      return both(field.name, fmt::format("{:#x}", found), fmt::format("{:#x}", expected));
    }
  }
  return both("hdr_dwords", in_linux.size / 4, in_reference.size / 4);
}

void ComparePackets(const transport::OutgoingPacket& in_linux,
                    const transport::OutgoingPacket& in_reference) {
  const Header& header = *in_reference.header;
  const auto fail = [&](std::string_view how) {
    Case::Fail("{}, {}: {}", header.format == HeaderFormat::k16B ? "16B" : "9B", OpcodeName(header),
               how);
  };
  if (const auto difference = Difference(*in_linux.header, header)) fail(*difference);
  if (in_linux.payload.size() != in_reference.payload.size()) {
    fail(fmt::format("the payload has {} bytes in Linux and {} in the reference",
                     in_linux.payload.size(), in_reference.payload.size()));
  }
  if (!std::equal(in_linux.payload.begin(), in_linux.payload.end(), in_reference.payload.begin())) {
    fail("the payload is not that part of the message");
  }
}

uint32_t PsnOf(const Header& header) {
  return capture::Big32(&header.storage[header.bth_offset + 8]) & kOpaPsnMask;
}

void SetPsn(Header& header, uint32_t psn) {
  uint8_t* const word = &header.storage[header.bth_offset + 8];
  word[0] = (word[0] & 0x80) | (psn >> 24 & 0x7F);
  for (int i = 1; i < 4; ++i) word[i] = psn >> (24 - 8 * i);
}

void SetAckRequest(Header& header) { header.storage[header.bth_offset + 8] |= 0x80; }

std::string_view OpcodeName(const Header& header) {
  const uint8_t opcode = header.storage[header.bth_offset];
  return IsTidOpcode(opcode) ? NameOf(TidOpcode{opcode}) : capture::kOpcodes[opcode].name;
}

std::string Describe(const transport::Path& path) {
  return fmt::format("{}, {}, LID {:#x} with LMC {} and path bits {:#x}, DLID {:#x}, {}",
                     path.service == transport::Service::kRc ? "RC" : "UC",
                     path.format == HeaderFormat::k16B ? "16B" : "9B", path.port.lid, path.port.lmc,
                     path.source_path_bits, path.dlid, path.global ? "IB_AH_GRH" : "no GRH");
}

}  // namespace ibverify::driver
