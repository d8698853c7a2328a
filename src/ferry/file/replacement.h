#pragma once

#include <ferry/file/descriptor.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

namespace ferry::detail {

/// A new file that takes the place of `path` all at once, or not at all. It keeps the permissions
/// of the file that it replaces, and a symbolic link stays a link.
class replacement {
 public:
  /// How the file waits for `commit`. One with no name leaves nothing behind if the process is
  /// killed, but not every file system has them.
  enum class draft { unnamed_if_possible, named };

  explicit replacement(std::filesystem::path path, draft how = draft::unnamed_if_possible);
  replacement(const replacement&) = delete;
  replacement& operator=(const replacement&) = delete;

  /// Discards the new file, unless it was committed.
  ~replacement();

  void write(std::span<const std::byte> bytes);

  /// Returns once the contents and the name are on the disk.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;  ///< Where `path_` leads.
  descriptor folder_;
  descriptor file_;
  std::string draft_name_;  ///< Empty while the new file has no name of its own in `folder_`.
};

}  // namespace ferry::detail
