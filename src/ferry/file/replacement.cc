#include <fcntl.h>
#include <ferry/file/replacement.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>
#include <tuple>
#include <utility>

namespace ferry::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* check_folder = "check that the folder exists and may be written to";
constexpr const char* check_disk = "check the free space and the quota; any old file is unchanged";

/// The way to an open file by name, which linkat needs.
constexpr const char* open_files = "/proc/self/fd/";

/// Follows symbolic links, even to a file that does not exist yet. stat reports a loop later.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i != most_links; ++i) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

std::string fresh_name() {
  std::random_device random;
  return ".ferry-" + std::to_string(std::uniform_int_distribution<std::uint64_t>()(random));
}

}  // namespace

replacement::replacement(fs::path path, draft how)
    : path_(std::move(path)), target_(follow_links(path_)) {
  struct stat old = {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) throw_errno(path_, "reach it", check_folder);
  if (!target_.has_filename() || (exists && !S_ISREG(old.st_mode))) {
    throw error(path_.string(), "it is not the name of a regular file",
                "name a file, and not a folder, a pipe or a device");
  }
  const fs::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
  folder_ = descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_) throw_errno(path_, "open its folder", check_folder);

  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  if (how == draft::unnamed_if_possible && access(open_files, X_OK) == 0) {
    file_ = descriptor(openat(folder_.get(), ".", O_WRONLY | O_CLOEXEC | O_TMPFILE, mode));
  }
  if (!file_) {
    draft_name_ = fresh_name();
    file_ = descriptor(
        openat(folder_.get(), draft_name_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode));
    if (!file_) throw_errno(path_, "create a file in its folder", check_folder);
  }
  if (exists) {
    // These fail for another user's file, and on file systems without owners or modes.
    std::ignore = fchown(file_.get(), -1, old.st_gid);
    std::ignore = fchown(file_.get(), old.st_uid, -1);
    std::ignore = fchmod(file_.get(), mode);
  }
}

replacement::~replacement() {
  if (!draft_name_.empty()) unlinkat(folder_.get(), draft_name_.c_str(), 0);
}

void replacement::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      throw_errno(path_, "write it", check_disk);
    }
  }
}

void replacement::commit() {
  if (fsync(file_.get()) != 0) throw_errno(path_, "write it", check_disk);
  if (draft_name_.empty()) {
    // linkat cannot replace a file, so the draft needs a name of its own for a moment.
    const std::string source = open_files + std::to_string(file_.get());
    std::string name = fresh_name();
    if (linkat(AT_FDCWD, source.c_str(), folder_.get(), name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw_errno(path_, "create a file in its folder", check_disk);
    }
    draft_name_ = std::move(name);
  }
  const fs::path name = target_.filename();
  if (renameat(folder_.get(), draft_name_.c_str(), folder_.get(), name.c_str()) != 0) {
    throw_errno(path_, "replace it", check_folder);
  }
  draft_name_.clear();

  // Some network file systems cannot flush a folder, and have no need to.
  if (fsync(folder_.get()) != 0 && errno != EINVAL) {
    throw_errno(path_, "flush its folder", "the new file may not survive a crash, so save again");
  }
}

}  // namespace ferry::detail
