#include "io/zip.hpp"

#include <zip.h>

#include <algorithm>
#include <deque>
#include <exception>

namespace ndx::io {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Member = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

/// What libzip reads or writes through. An exception cannot pass through C, so it waits in
/// `failure` until libzip has returned.
class Source {
public:
  Source(Index size, zip_int64_t supported, std::exception_ptr& failure)
      : reading_{.size = size}, supported_(supported), failure_(failure) {
    zip_error_init(&error_);
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() { zip_error_fini(&error_); }

  /// A libzip source that refers to this one.
  zip_source_t* create() {
    zip_source_t* source = zip_source_function_create(answer, this, &error_);
    if (source == nullptr) throw std::bad_alloc();
    return source;
  }

protected:
  /// Moves up to `count` bytes at `position`, and returns how many.
  virtual Index read(Index /*position*/, char*, Index /*count*/) { return 0; }
  virtual void write(Index /*position*/, std::string_view) {}

private:
  /// An archive that is changed is read from the old file while the new one is written.
  struct Cursor {
    Index position = 0;
    Index size = 0;
  };

  static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& source = *static_cast<Source*>(self);
    try {
      return source.perform(command, static_cast<char*>(data), length);
    } catch (...) {
      source.failure_ = std::current_exception();
      zip_error_set(&source.error_, ZIP_ER_INTERNAL, 0);
      return -1;
    }
  }

  zip_int64_t perform(zip_source_cmd_t command, char* data, zip_uint64_t length) {
    const auto count = static_cast<Index>(length);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return supported_;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, length);
      case ZIP_SOURCE_TELL: return reading_.position;
      case ZIP_SOURCE_TELL_WRITE: return writing_.position;
      case ZIP_SOURCE_OPEN: reading_.position = 0; return 0;
      case ZIP_SOURCE_STAT: {
        auto* status = reinterpret_cast<zip_stat_t*>(data);
        status->size = reading_.size;
        status->valid |= ZIP_STAT_SIZE;
        return sizeof *status;
      }
      case ZIP_SOURCE_READ: {
        const Index got =
            read(reading_.position, data, std::min(count, reading_.size - reading_.position));
        reading_.position += got;
        return got;
      }
      case ZIP_SOURCE_WRITE:
        write(writing_.position, {data, length});
        writing_.position += count;
        writing_.size = std::max(writing_.size, writing_.position);
        return count;
      case ZIP_SOURCE_SEEK:
      case ZIP_SOURCE_SEEK_WRITE: {
        Cursor& cursor = command == ZIP_SOURCE_SEEK ? reading_ : writing_;
        const Index wanted =
            zip_source_seek_compute_offset(cursor.position, cursor.size, data, length, &error_);
        if (wanted < 0) return -1;
        cursor.position = wanted;
        return 0;
      }
      default: return 0;
    }
  }

  Cursor reading_;
  Cursor writing_;
  zip_int64_t supported_;
  std::exception_ptr& failure_;
  zip_error_t error_;
};

/// Without an input it is empty, and without an output it is read-only.
class FileSource : public Source {
public:
  FileSource(const ByteSource* input, Output* output, std::exception_ptr& failure)
      : Source(input != nullptr ? input->size() : 0,
               output != nullptr ? ZIP_SOURCE_SUPPORTS_WRITABLE : ZIP_SOURCE_SUPPORTS_SEEKABLE,
               failure),
        input_(input),
        output_(output) {}

private:
  Index read(Index position, char* destination, Index count) override {
    if (count > 0) input_->read(position, count, destination);
    return count;
  }
  void write(Index position, std::string_view bytes) override {
    if (position != next_) output_->seek(position);
    output_->write(bytes);
    next_ = position + std::ssize(bytes);
  }

  const ByteSource* input_;
  Output* output_;
  Index next_ = 0;
};

class MemberSource : public Source {
public:
  MemberSource(const ZipMember& member, std::exception_ptr& failure)
      : Source(member.size, ZIP_SOURCE_SUPPORTS_READABLE, failure), member_(member) {}

private:
  Index read(Index, char* destination, Index count) override {
    if (block_.empty()) block_ = member_.next_block();
    const std::size_t copied = block_.copy(destination, count);
    block_.remove_prefix(copied);
    return static_cast<Index>(copied);
  }

  const ZipMember& member_;
  std::string_view block_;
};

/// Null, with the reason, if libzip refuses.
Archive open_archive(Source& source, int flags, std::string& reason) {
  zip_source_t* handle = source.create();
  zip_error_t error;
  zip_error_init(&error);
  Archive archive(zip_open_from_source(handle, flags, &error), zip_discard);
  if (archive == nullptr) {
    zip_source_free(handle);
    reason = zip_error_strerror(&error);
  }
  zip_error_fini(&error);
  return archive;
}

}  // namespace

struct ZipReader::State {
  explicit State(const ByteSource& file)
      : input(file), source(&file, nullptr, failure), origin(file) {}

  [[noreturn]] void fail(std::string_view reason) const {
    if (failure) std::rethrow_exception(failure);
    origin.fail("the archive is truncated or damaged (", reason, "); copy or save it again");
  }

  const ByteSource& input;
  std::exception_ptr failure;
  FileSource source;
  Archive archive{nullptr, zip_discard};
  Member member{nullptr, zip_fclose};
  Origin origin;
  Index unread = 0;       // of the member
  Index packed_used = 0;  // by the members opened so far
};

ZipReader::ZipReader(const ByteSource& input) : state_(std::make_unique<State>(input)) {
  const std::string start = input.start(6);
  if (start == "\x93NUMPY") input.fail("it is an .npy file; use load_npy");
  if (start.empty()) input.fail("it is empty; copy or save it again");
  if (!start.starts_with('P')) {
    input.fail("it is not a zip archive, since it starts with ", excerpt(start),
               "; check the path");
  }
  std::string reason;
  state_->archive = open_archive(state_->source, ZIP_RDONLY, reason);
  if (state_->archive == nullptr) state_->fail(reason);
}

ZipReader::~ZipReader() = default;

std::vector<std::string> ZipReader::names() const {
  zip_t* archive = state_->archive.get();
  std::vector<std::string> names;
  for (Index i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    const char* name = zip_get_name(archive, i, 0);
    if (name == nullptr) state_->fail(zip_strerror(archive));
    names.emplace_back(name);
  }
  return names;
}

std::string ZipReader::start_of(Index member, Index count) const {
  const Member file(zip_fopen_index(state_->archive.get(), member, 0), zip_fclose);
  std::string bytes(count, '\0');
  bytes.resize(file != nullptr ? std::max<Index>(zip_fread(file.get(), bytes.data(), count), 0)
                               : 0);
  if (state_->failure) std::rethrow_exception(state_->failure);
  return bytes;
}

Index ZipReader::open(Index member, const Origin& origin) {
  State& state = *state_;
  zip_t* archive = state.archive.get();
  state.origin = origin;
  zip_stat_t status;
  if (zip_stat_index(archive, member, 0, &status) != 0) state.fail(zip_strerror(archive));
  if (status.encryption_method != ZIP_EM_NONE) origin.fail("it is encrypted; unzip it first");
  if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
    origin.fail("compression method ", status.comp_method, " is not deflate; unzip it first");
  }
  // Deflate's best is a run of 258 bytes in 2 bits. Members that share bytes could multiply that.
  const zip_uint64_t best_ratio = status.comp_method == ZIP_CM_STORE ? 1 : 1032;
  const zip_uint64_t available = state.input.size() - state.packed_used;
  if (status.comp_size > available || status.size / best_ratio > status.comp_size) {
    state.fail(text("it claims ", status.size, " bytes from ", status.comp_size, ", of ", available,
                    " in the file"));
  }
  state.packed_used += static_cast<Index>(status.comp_size);
  state.member.reset(zip_fopen_index(archive, member, 0));
  if (state.member == nullptr) state.fail(zip_strerror(archive));
  return state.unread = static_cast<Index>(status.size);
}

void ZipReader::read(void* destination, Index count) {
  zip_file_t* member = state_->member.get();
  for (Index done = 0; done < count;) {
    // A megabyte at a time, so that the checksum finds the bytes in the cache.
    const Index got = zip_fread(member, static_cast<char*>(destination) + done,
                                std::min<Index>(count - done, 1 << 20));
    if (got <= 0) state_->fail(got < 0 ? zip_file_strerror(member) : "the member ends early");
    done += got;
  }
  state_->unread -= count;
}

void ZipReader::finish() {
  char scratch[1 << 14];
  while (state_->unread > 0) read(scratch, std::min<Index>(state_->unread, sizeof scratch));
  // libzip compares the checksum when a read meets the end.
  zip_file_t* member = state_->member.get();
  if (const Index got = zip_fread(member, scratch, 1); got != 0) {
    state_->fail(got < 0 ? zip_file_strerror(member) : "the member is longer than it claims");
  }
}

void write_zip(Output& output, const std::vector<ZipMember>& members, bool compressed,
               const ByteSource* old) {
  output.require_whole_file();
  if (members.empty()) {
    // libzip writes no file if nothing is added. An empty archive is the end record alone.
    return output.write(old != nullptr ? old->start(old->size())
                                       : std::string("PK\5\6").append(18, '\0'));
  }
  constexpr zip_uint32_t zlib_default_level = 6;
  constexpr zip_uint16_t first_dos_date = 1 << 5 | 1;  // 1 January 1980
  std::exception_ptr failure;
  FileSource sink(old, &output, failure);
  std::deque<MemberSource> sources;
  std::string reason;
  Archive archive = open_archive(sink, old != nullptr ? 0 : ZIP_CREATE | ZIP_TRUNCATE, reason);
  if (archive == nullptr) output.fail("cannot start the archive: ", reason);

  for (const ZipMember& member : members) {
    zip_source_t* source = sources.emplace_back(member, failure).create();
    const Index i = zip_file_add(archive.get(), member.name.c_str(), source,
                                 ZIP_FL_ENC_UTF_8 | ZIP_FL_OVERWRITE);
    if (i < 0) zip_source_free(source);
    if (i < 0 || zip_file_set_dostime(archive.get(), i, 0, first_dos_date, 0) != 0 ||
        zip_set_file_compression(archive.get(), i, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                 compressed ? zlib_default_level : 0) != 0) {
      output.fail("cannot add ", excerpt(member.name), ": ", zip_strerror(archive.get()),
                  "; use a name in UTF-8");
    }
  }
  zip_t* const unfinished = archive.release();
  const bool is_written = zip_close(unfinished) == 0;  // which frees it, if so
  if (!is_written) archive.reset(unfinished);
  if (failure) std::rethrow_exception(failure);
  if (!is_written) output.fail("cannot write the archive: ", zip_strerror(unfinished));
}

}  // namespace ndx::io
