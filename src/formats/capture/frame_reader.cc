#include "src/formats/capture/frame_reader.h"

#include <pcap/pcap.h>
#include <stdio_ext.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "src/fabric/input_error.h"

namespace ibverify::capture {
namespace {

// Small enough to stay in a core's cache between the copy and the decoding.
constexpr size_t kStreamBuffer = 32 << 10;

// Damaged timestamps can hold anything.
std::chrono::microseconds TimeOf(const timeval& stamp) {
  return std::chrono::seconds(static_cast<uint32_t>(stamp.tv_sec)) +
         std::chrono::microseconds(static_cast<uint32_t>(stamp.tv_usec));
}

}  // namespace

bool StartsCapture(std::string_view bytes) {
  if (bytes.starts_with("\n\r\r\n")) {
    const std::string_view order = bytes.substr(std::min<size_t>(8, bytes.size()), 4);
    return order == "\x4d\x3c\x2b\x1a" || order == "\x1a\x2b\x3c\x4d";
  }
  // Microsecond and nanosecond timestamps, in either byte order.
  return bytes.starts_with("\xd4\xc3\xb2\xa1") || bytes.starts_with("\xa1\xb2\xc3\xd4") ||
         bytes.starts_with("\x4d\x3c\xb2\xa1") || bytes.starts_with("\xa1\xb2\x3c\x4d");
}

FrameReader::FrameReader(Input& input)
    : input_(input), stream_buffer_(kStreamBuffer), pcap_(nullptr, &pcap_close) {
  FILE* stream = fopencookie(this, "r", {.read = &Feed});
  if (stream == nullptr) throw std::bad_alloc();
  setvbuf(stream, stream_buffer_.data(), _IOFBF, stream_buffer_.size());
  __fsetlocking(stream, FSETLOCKING_BYCALLER);
  std::array<char, PCAP_ERRBUF_SIZE> cause{};
  pcap_.reset(pcap_fopen_offline(stream, cause.data()));
  if (!pcap_) {
    fclose(stream);
    Fail(cause.data());
  }
  frame_.link_type = pcap_datalink(pcap_.get());
}

const Frame* FrameReader::Next() {
  pcap_pkthdr* header = nullptr;
  const uint8_t* bytes = nullptr;
  const int status = pcap_next_ex(pcap_.get(), &header, &bytes);
  if (status == PCAP_ERROR_BREAK && !failure_) return nullptr;
  ++frame_.number;
  if (status != 1) {
    // A capture whose tool was killed ends so.
    const bool cut = feof(pcap_file(pcap_.get())) != 0;
    Fail(fmt::format("frame {}: {}{}", frame_.number, pcap_geterr(pcap_.get()),
                     cut ? "; `editcap IN OUT` keeps the whole frames" : ""));
  }
  frame_.time = TimeOf(header->ts);
  frame_.bytes = {bytes, header->caplen};
  frame_.wire_size = std::max(header->len, header->caplen);
  return &frame_;
}

std::string FrameReader::LinkName() const {
  return pcap_datalink_val_to_description_or_dlt(frame_.link_type);
}

ssize_t FrameReader::Feed(void* self, char* buffer, size_t capacity) {
  auto& reader = *static_cast<FrameReader*>(self);
  try {
    return static_cast<ssize_t>(reader.input_.Read(buffer, capacity));
  } catch (...) {
    reader.failure_ = std::current_exception();  // It must not unwind through C.
    return -1;
  }
}

void FrameReader::Fail(std::string_view cause) const {
  if (failure_) std::rethrow_exception(failure_);
  throw InputError(input_.name(), cause);
}

}  // namespace ibverify::capture
