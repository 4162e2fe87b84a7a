#include "io/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "array/mappings.hpp"
#include "base/threads.hpp"

namespace ndx::io {

std::string excerpt(std::string_view bytes) {
  constexpr std::size_t longest = 60;
  constexpr char hex[] = "0123456789abcdef";
  std::string shown = "\"";
  for (const unsigned char byte : bytes.substr(0, longest)) {
    if (byte >= ' ' && byte <= '~') {
      shown += static_cast<char>(byte);
    } else {
      shown += byte == '\t' ? "\\t" : text("\\x", hex[byte >> 4], hex[byte & 15]);
    }
  }
  return shown + (bytes.size() > longest ? "...\"" : "\"");
}

ByteSource ByteSource::file(std::string_view operation, const std::string& path, Access access) {
  ByteSource input(Origin(operation, path));
  const int flags = O_CLOEXEC | (access == Access::read ? O_RDONLY : O_RDWR);
  input.file_ = Descriptor(static_cast<int>(TEMP_FAILURE_RETRY(open(path.c_str(), flags))));
  struct stat status {};
  if (!input.file_.is_open() || fstat(input.file_.number(), &status) != 0) {
    input.fail("cannot open it: ", system_reason(), "; check the path and the permissions");
  }
  if (S_ISREG(status.st_mode)) {
    input.size_ = status.st_size;
  } else if (S_ISFIFO(status.st_mode) && access == Access::read) {
    input.drain_pipe();
  } else {
    input.fail(S_ISDIR(status.st_mode) ? "it is a folder" : "it is a device", "; name a file");
  }
  return input;
}

ByteSource ByteSource::memory(std::string_view operation, std::string_view bytes) {
  ByteSource input{Origin(std::string(operation))};
  input.memory_ = bytes.data();
  input.size_ = std::ssize(bytes);
  return input;
}

void ByteSource::drain_pipe() {
  piped_ = std::make_unique<std::string>();
  char block[1 << 14];
  while (const auto count = TEMP_FAILURE_RETRY(::read(file_.number(), block, sizeof block))) {
    if (count < 0) fail("cannot read it: ", system_reason());
    piped_->append(block, count);
  }
  file_ = Descriptor();
  memory_ = piped_->data();
  size_ = std::ssize(*piped_);
}

void ByteSource::read(Index offset, Index count, void* destination) const {
  auto* bytes = static_cast<char*>(destination);
  parallel_for(count, threads_for(count / 8), [&](Index begin, Index end) {
    if (!file_.is_open()) {
      std::copy_n(memory_ + offset + begin, end - begin, bytes + begin);
      return;
    }
    while (begin < end) {
      const auto got =
          TEMP_FAILURE_RETRY(pread(file_.number(), bytes + begin, end - begin, offset + begin));
      if (got < 0) fail("cannot read it: ", system_reason());
      if (got == 0) fail("it shrank while it was being read; wait until it has been written");
      begin += got;
    }
  });
}

std::string ByteSource::start(Index count) const {
  std::string bytes(std::min(count, size_), '\0');
  read(0, std::ssize(bytes), bytes.data());
  return bytes;
}

std::shared_ptr<void> ByteSource::map(bool writable, bool shared) const {
  if (!file_.is_open()) fail("a pipe cannot be mapped; load it instead");
  std::shared_ptr<void> mapping = map_descriptor(file_.number(), size_, writable, shared);
  if (!mapping) fail("cannot map it: ", system_reason(), "; load it instead");
  return mapping;
}

}  // namespace ndx::io
