#include "src/formats/input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <isa-l/igzip_lib.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <utility>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using Visitor = std::function<void(Input&, bool)>;

// Hands on text that has a byte order mark as UTF-8 without one.
void VisitDecoded(Input& input, bool is_member, const Visitor& visit) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark_size = 0;
  const std::string_view head = input.Peek(4).substr(0, 4);
  const char* encoding = ucnv_detectUnicodeSignature(head.data(), head.size(), &mark_size, &status);
  // Other signatures are too rare in text to outweigh a chance match.
  if (encoding == nullptr || !std::string_view(encoding).starts_with("UTF-")) {
    return visit(input, is_member);
  }
  input.Consume(mark_size);
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  std::array<UChar, 1024> pivot{};
  UChar* pivot_begin = pivot.data();
  UChar* pivot_end = pivot.data();
  Input decoded(input.name(), [&](char* buffer, size_t capacity) {
    char* written = buffer;
    for (bool more = true; more && written == buffer;) {
      const std::string_view bytes = input.Peek();
      const char* next = bytes.data();
      more = !bytes.empty();
      status = U_ZERO_ERROR;
      ucnv_convertEx(to.getAlias(), from.getAlias(), &written, buffer + capacity, &next,
                     next + bytes.size(), pivot.data(), &pivot_begin, &pivot_end,
                     pivot.data() + pivot.size(), /*reset=*/false, /*flush=*/!more, &status);
      if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
        throw InputError(input.name(), fmt::format("is not valid {}", encoding));
      }
      input.Consume(next - bytes.data());
    }
    return static_cast<size_t>(written - buffer);
  });
  decoded.SetModified(input.modified());
  visit(decoded, is_member);
}

// libarchive does not verify gzip's checksum, and would turn a damaged file into
// wrong tables. ISA-L does, and is several times faster.
class Gunzip {
 public:
  static bool Applies(Input& stored) { return stored.Peek(2).starts_with("\x1f\x8b"); }

  explicit Gunzip(Input& stored) : stored_(stored) { StartMember(); }

  size_t Read(char* buffer, size_t capacity) {
    size_t count = 0;
    while (count == 0) {
      if (state_->block_state == ISAL_BLOCK_FINISH) {
        if (!Applies(stored_)) break;
        StartMember();
      }
      const std::string_view bytes = stored_.Peek();
      state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
      state_->avail_in = bytes.size();
      state_->next_out = reinterpret_cast<uint8_t*>(buffer);
      state_->avail_out = capacity;
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) Fail("the gzip data is damaged");
      stored_.Consume(bytes.size() - state_->avail_in);
      count = capacity - state_->avail_out;
      if (bytes.empty() && count == 0 && state_->block_state != ISAL_BLOCK_FINISH)
        Fail("it is cut short");
    }
    return count;
  }

 private:
  void StartMember() {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
  }
  [[noreturn]] void Fail(std::string_view cause) const {
    throw InputError(stored_.name(), fmt::format("cannot be unpacked: {}", cause));
  }

  Input& stored_;
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

// libarchive over an Input. A file that is no archive reads as one entry.
class ArchiveReader {
 public:
  explicit ArchiveReader(Input& stored) : stored_(stored) {
    for (const auto support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_filter_lz4,
          archive_read_support_format_tar, archive_read_support_format_zip_streamable,
          archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(archive_.get());
    }
    Check(archive_read_open(archive_.get(), this, nullptr, &Feed, nullptr));
  }

  archive_entry* NextEntry() {
    archive_entry* entry = nullptr;
    if (Check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF) return entry;
    // libarchive lets a tar file end between two members, without its end mark.
    if ((archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get())) {
      throw InputError(stored_.name(), "cannot be unpacked: it is cut short");
    }
    return nullptr;
  }
  bool is_archive() const { return archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW; }
  bool is_empty() const { return archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY; }

  size_t Read(char* buffer, size_t capacity) {
    if (!is_archive() && archive_filter_count(archive_.get()) == 1) {
      // A plain file: once libarchive has given back what it looked at, it would only copy.
      if (held_ == 0) return stored_.Read(buffer, capacity);
      capacity = std::min(capacity, held_);
      held_ -= capacity;
    }
    const la_ssize_t count = archive_read_data(archive_.get(), buffer, capacity);
    // Even a warning, such as a wrong checksum, means that the data is not what was stored.
    return Check(count < 0 ? ARCHIVE_FATAL : count);
  }

 private:
  static la_ssize_t Feed(archive*, void* self, const void** block) {
    auto& reader = *static_cast<ArchiveReader*>(self);
    try {
      const std::string_view bytes = reader.stored_.Peek();
      reader.stored_.Consume(bytes.size());
      reader.held_ += bytes.size();
      *block = bytes.data();
      return bytes.size();
    } catch (...) {
      reader.failure_ = std::current_exception();  // It must not unwind through C.
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t Check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0 || status == ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(archive_.get());
    throw InputError(stored_.name(), fmt::format("cannot be unpacked: {}",
                                                 cause != nullptr ? cause : "it is cut short"));
  }

  Input& stored_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  &archive_read_free};
  std::exception_ptr failure_;
  size_t held_ = 0;  // Of a plain file: the bytes that libarchive has taken and not given back.
};

class Unpacker {
 public:
  Unpacker(const Input& outermost, const Visitor& visit) : outermost_(outermost), visit_(visit) {}

  void Run(Input& stored, int depth, bool is_member) {
    if (depth > kMaxArchiveDepth) {
      throw InputError(stored.name(), fmt::format("archives nest over {} deep", kMaxArchiveDepth));
    }
    if (Gunzip::Applies(stored)) {
      Gunzip gunzip(stored);
      Input plain(stored.name(), [&](char* buffer, size_t capacity) {
        return Count(stored.name(), gunzip.Read(buffer, capacity));
      });
      plain.SetModified(stored.modified());
      return Run(plain, depth + 1, is_member);
    }
    ArchiveReader reader(stored);
    const auto source = [&](char* buffer, size_t capacity) {
      return Count(stored.name(), reader.Read(buffer, capacity));
    };
    archive_entry* entry = reader.NextEntry();
    if (entry == nullptr) {
      // Zeros, as a crash leaves them in a file, are also an archive without members.
      Input nothing(stored.name(), std::string_view("\0", reader.is_empty() ? 0 : 1));
      nothing.SetModified(stored.modified());
      return visit_(nothing, is_member);
    }
    for (; entry != nullptr; entry = reader.NextEntry()) {
      if (!reader.is_archive()) {
        Input plain(stored.name(), source);
        plain.SetModified(stored.modified());
        return VisitDecoded(plain, is_member, visit_);
      }
      const char* path = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
        continue;
      }
      Input member(fmt::format("{}/{}", stored.name(), path != nullptr ? path : "?"), source);
      if (archive_entry_mtime_is_set(entry) != 0) member.SetModified(archive_entry_mtime(entry));
      Run(member, depth + 1, /*is_member=*/true);
      // Reading the rest, rather than skipping it, keeps it within the limits.
      member.SkipRest();
    }
    // The checksum of a compressed archive comes after its last member.
    stored.SkipRest();
  }

 private:
  size_t Count(const std::string& name, size_t bytes) {
    constexpr uint64_t kAlwaysAllowed = 64 << 20;
    unpacked_ += bytes;
    if (unpacked_ > kMaxUnpackedBytes ||
        unpacked_ > kAlwaysAllowed + kMaxExpansionRatio * outermost_.fetched()) {
      throw InputError(name, fmt::format("unpacks to over {} times its size, or over {} GiB",
                                         kMaxExpansionRatio, kMaxUnpackedBytes >> 30));
    }
    return bytes;
  }

  const Input& outermost_;
  const Visitor& visit_;
  uint64_t unpacked_ = 0;
};

}  // namespace

void Unpack(Input& stored, const Visitor& visit) {
  Unpacker(stored, visit).Run(stored, 0, /*is_member=*/false);
}

}  // namespace ibverify
