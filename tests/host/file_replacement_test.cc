// Whatever stops a save, the old file stays whole.

#include <ferry/file.h>
#include <ferry/file/replacement.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <vector>

#include "tests/host/file_folder.h"

namespace file_tests {
namespace {

using ferry::detail::replacement;
using testing::ElementsAre;
using testing::HasSubstr;

/// Makes the disk full for any file of `bytes`. A write beyond them calls `handler`, and fails.
class full_disk {
 public:
  explicit full_disk(rlim_t bytes, sighandler_t handler = SIG_IGN)
      : old_handler_(std::signal(SIGXFSZ, handler)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  full_disk(const full_disk&) = delete;
  full_disk& operator=(const full_disk&) = delete;
  ~full_disk() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  sighandler_t old_handler_;
  rlimit old_limit_ = {};
};

class Save : public folder_test {
 protected:
  Save() {
    save_new();
    new_bytes = read_file(path);
    ferry::save(ferry::pack(std::vector{1}), path);
    old_bytes = read_file(path);
  }

  void save_new() const { ferry::save(ferry::pack(std::vector{2, 3, 4}), path); }

  std::string save_error() const {
    return error_of([&] { save_new(); });
  }

  std::string old_bytes;
  std::string new_bytes;
};

TEST_F(Save, DiskThatFillsAtAnyByteLeavesTheOldFile) {
  for (std::size_t room = 0; room != new_bytes.size(); ++room) {
    const std::string message = (full_disk(room), save_error());
    ASSERT_THAT(message, HasSubstr("cannot write it")) << room;
    ASSERT_EQ(read_file(path), old_bytes) << room;
    ASSERT_THAT(files(), ElementsAre(path)) << room;
  }
  save_new();
  EXPECT_EQ(read_file(path), new_bytes);
}

TEST_F(Save, KillInMidWriteLeavesTheOldFile) {
  const std::size_t size = new_bytes.size();
  for (const std::size_t written :
       {std::size_t{0}, std::size_t{20}, size / 2, size - 8, size - 1}) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      const full_disk trap(written, [](int) { std::raise(SIGKILL); });
      save_error();
      _exit(0);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_TRUE(testing::KilledBySignal(SIGKILL)(status)) << written;
    EXPECT_EQ(read_file(path), old_bytes) << written;
  }
  save_new();
  EXPECT_EQ(read_file(path), new_bytes);
}

TEST_F(Save, EitherKindOfDraftIsInvisibleUntilCommitted) {
  for (const auto how : {replacement::draft::unnamed_if_possible, replacement::draft::named}) {
    write_file(path, "old");
    const auto text = std::as_bytes(std::span("new", 3));
    replacement(path, how).write(text);
    EXPECT_THAT(files(), ElementsAre(path));

    replacement file(path, how);
    file.write(text);
    EXPECT_EQ(read_file(path), "old");
    file.commit();
    EXPECT_EQ(read_file(path), "new");
    EXPECT_THAT(files(), ElementsAre(path));
  }
}

TEST_F(Save, KeepsPermissions) {
  for (const auto mode : {fs::perms(0600), fs::perms(0666)}) {
    fs::permissions(path, mode);
    save_new();
    EXPECT_EQ(fs::status(path).permissions(), mode);
  }
}

TEST_F(Save, WritesThroughASymbolicLink) {
  const fs::path target = folder / "target";
  fs::remove(path);
  fs::create_symlink("target", path);
  for (int existing = 0; existing != 2; ++existing) {
    save_new();
    EXPECT_TRUE(fs::is_symlink(path));
    EXPECT_EQ(read_file(target), new_bytes);
  }
}

TEST_F(Save, TakesTheLongestNameAndAnyCharacters) {
  for (const std::string& name : {std::string(255, 'n'), std::string("Fähre $1 'a'\n")}) {
    path = folder / name;
    save_new();
    EXPECT_EQ(read_file(path), new_bytes);
  }
}

TEST_F(Save, ReplacesNothingButARegularFile) {
  path = folder / "pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THAT(save_error(), HasSubstr("not the name of a regular file"));
  EXPECT_TRUE(fs::is_fifo(path));

  for (const fs::path& other : {folder, folder / "new/", fs::path()}) {
    path = other;
    EXPECT_THAT(save_error(), HasSubstr("not the name of a regular file"));
  }
  path = folder / "missing" / "data";
  EXPECT_THAT(save_error(), HasSubstr("cannot open its folder: No such file"));
  path = folder / "loop";
  fs::create_symlink("loop", path);
  EXPECT_THAT(save_error(), HasSubstr("symbolic links"));
}

}  // namespace
}  // namespace file_tests
