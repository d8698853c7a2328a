#include <fcntl.h>
#include <ferry/file/descriptor.h>
#include <ferry/file/mapping.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace ferry::detail {

mapping::mapping(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (!file || fstat(file.get(), &status) != 0) {
    throw_errno(path, "open it", "check the path and its permissions");
  }
  if (S_ISDIR(status.st_mode)) throw error(path.string(), "it is a folder", "name a file");
  if (!S_ISREG(status.st_mode)) {
    throw error(path.string(), "it is a pipe or a device, which cannot be mapped",
                "copy its contents to a file");
  }
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;

  // MAP_NORESERVE lets a file be larger than memory and swap together.
  void* const start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.get(), 0);
  if (start == MAP_FAILED) {
    throw_errno(path, "map it", "check the process's memory limits, or copy it to a local disk");
  }
  bytes_ = {static_cast<std::byte*>(start), size};
}

mapping::~mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace ferry::detail
