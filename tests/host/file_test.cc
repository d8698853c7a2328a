// What save writes, load reads, and nothing else does it accept.

#include <ferry/file.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tests/host/file_folder.h"

namespace file_tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Track {
  std::string name;
  std::vector<int> hits;

  bool operator==(const Track&) const = default;
};
FERRY_DESCRIBE(Track, name, hits);

struct Shape {
  int width = 0;
};
struct Tile {
  float* cells;
  void* handle;
};
FERRY_DESCRIBE(Shape, width);
FERRY_DESCRIBE(Tile, (cells, ferry::array(context.width).align(4096)), (handle, ferry::opaque));

using Tracks = std::vector<Track>;

class File : public folder_test {
 protected:
  File() { ferry::save(ferry::pack(tracks), path); }

  std::string load_error() const {
    return error_of([&] { ferry::load<Tracks>(path); });
  }

  std::string load_error(const std::string& bytes) const {
    write_file(path, bytes);
    return load_error();
  }

  Tracks tracks = {{"muon", {3, 10, 4}}, {"", {}}, {"a name too long to be kept inline", {-1}}};
};

TEST_F(File, LoadsTheArenaThatWasSaved) {
  const auto packed = ferry::pack(tracks);
  const auto loaded = ferry::load<Tracks>(path);
  EXPECT_TRUE(std::ranges::equal(loaded.bytes(), packed.bytes()));
  EXPECT_EQ((*loaded.root())[0].hits[2], 4);

  Tracks fresh;
  loaded.unpack(fresh);
  EXPECT_EQ(fresh, tracks);
}

TEST_F(File, SameDataGivesTheSameFile) {
  const auto packed = ferry::pack(Tracks(tracks));
  ferry::save(ferry::open<Tracks>(packed.bytes()), folder / "again");
  EXPECT_EQ(read_file(folder / "again"), read_file(path));
}

TEST_F(File, ChangesReachTheFileOnlyWhenSaved) {
  const std::string before = read_file(path);
  auto loaded = ferry::load<Tracks>(path);
  (*loaded.root())[0].hits[0] = 99;
  EXPECT_EQ(read_file(path), before);

  ferry::save(loaded, path);
  const auto again = ferry::load<Tracks>(path);
  EXPECT_EQ((*again.root())[0].hits[0], 99);
}

TEST_F(File, LoadedArenaSurvivesAMoveAndTheFilesReplacement) {
  auto first = ferry::load<Tracks>(path);
  const auto* const root = first.root();
  ferry::save(ferry::pack(Tracks{}), path);
  auto second = ferry::load<Tracks>(path);
  EXPECT_EQ(second.root()->size(), 0);

  second = std::move(first);
  EXPECT_EQ(second.root(), root);
  EXPECT_EQ((*root)[2].hits[0], -1);
}

TEST_F(File, KeepsContextAndAlignmentAndGuardsOpaqueMembers) {
  float cells[] = {1, 2, 3};
  ferry::save(ferry::pack(Tile{cells, cells}, ferry::options{.context = Shape{3}}), path);
  EXPECT_THAT(error_of([&] { ferry::load<Tile, Shape>(path); }),
              AllOf(StartsWith(path.string()), HasSubstr("trust_opaque")));

  const auto loaded = ferry::load<Tile, Shape>(path, {.trust_opaque = true});
  EXPECT_EQ(loaded.root()->cells[2], 3);
  EXPECT_EQ(loaded.root()->handle, cells);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(loaded.root()->cells.get()) % 4096, 0);
}

TEST_F(File, ArenaOfSeveralMegabytesMakesTheRoundTrip) {
  tracks[1].hits.assign(700'001, 5);
  tracks[1].hits.back() = 6;
  ferry::save(ferry::pack(tracks), path);
  Tracks fresh;
  ferry::load<Tracks>(path).unpack(fresh);
  EXPECT_TRUE(fresh == tracks);
}

TEST_F(File, EveryTruncationIsRefused) {
  for (std::uintmax_t size = fs::file_size(path); size-- != 0;) {
    fs::resize_file(path, size);
    ASSERT_THAT(load_error(), HasSubstr(size == 0 ? "it is empty" : "it is cut short")) << size;
  }
}

TEST_F(File, EveryChangedByteIsRefused) {
  const std::string bytes = read_file(path);
  for (std::size_t i = 0; i != bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= static_cast<char>(1 << i % 8);
    ASSERT_THAT(load_error(changed), StartsWith(path.string() + ": it")) << i;
  }
}

// All 255 other values of every byte. The file is small, and in memory, to keep this quick.
TEST_F(File, EveryValueOfEveryChangedByteIsRefused) {
  ferry::save(ferry::pack(7), path);
  const ferry::detail::mapping file(path);
  const auto open = [&] { return *ferry::detail::open_file<int>(file.bytes(), "", {}).root(); };
  for (std::byte& byte : file.bytes()) {
    for (int change = 1; change != 256; ++change) {
      byte ^= std::byte(change);
      ASSERT_THROW(open(), ferry::error) << &byte - file.bytes().data();
      byte ^= std::byte(change);
    }
  }
  EXPECT_EQ(open(), 7);
}

TEST_F(File, NamesWhatHappenedToADamagedFile) {
  const std::string bytes = read_file(path);
  const auto replaced = [&](std::size_t at, std::size_t size, const char* text) {
    return std::string(bytes).replace(at, size, text);
  };
  EXPECT_THAT(load_error(replaced(8, 1, "\2")),
              HasSubstr("version 2, and this Ferry reads version 1"));
  EXPECT_THAT(load_error(replaced(bytes.size() - 9, 1, "x")), HasSubstr("checksum does not match"));
  EXPECT_THAT(load_error(bytes + "\n"), HasSubstr("it is too long"));
  EXPECT_THAT(load_error(replaced(6, 2, "\n")), HasSubstr("text mode"));
  EXPECT_THAT(load_error(replaced(7, 1, "\r\n")), HasSubstr("text mode"));
  EXPECT_THAT(load_error(replaced(0, 1, "\xef\xbf\xbd")), HasSubstr("text editor"));
  EXPECT_THAT(load_error("\xef\xbb\xbf" + bytes), HasSubstr("text editor"));
}

TEST_F(File, NamesWhatAnotherFileIs) {
  const auto packed = ferry::pack(tracks);
  const std::string arena(reinterpret_cast<const char*>(packed.bytes().data()),
                          packed.bytes().size());
  EXPECT_THAT(load_error(arena), HasSubstr("call ferry::open"));
  EXPECT_THAT(load_error("version https://git-lfs.github.com/spec/v1\n"),
              HasSubstr("git lfs pull"));
  EXPECT_THAT(load_error("\x1f\x8b\x08"), HasSubstr("it is compressed"));
  EXPECT_THAT(load_error("name,hits\n"), HasSubstr("not a Ferry file"));

  fs::remove(path);
  EXPECT_THAT(load_error(), HasSubstr("cannot open it: No such file"));
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THAT(load_error(), HasSubstr("it is a pipe"));
  path = folder;
  EXPECT_THAT(load_error(), HasSubstr("it is a folder"));
}

TEST_F(File, SaveRefusesAnArenaThatWouldNotLoad) {
  const std::string before = read_file(path);
  auto packed = ferry::pack(tracks);
  (*packed.root())[2].hits.assign((*packed.root())[2].hits.data(), 1000);
  EXPECT_THAT(error_of([&] { ferry::save(packed, path); }), HasSubstr("[2].hits: it leads out"));
  EXPECT_EQ(read_file(path), before);
}

struct Tape {
  int count;
  int* cells;
  int* head;
};
FERRY_DESCRIBE(Tape, count, (cells, ferry::array(self.count)), (head, ferry::into(self.cells)));

TEST_F(File, SaveRefusesACursorThatIsLeftPastAnEmptiedArray) {
  std::vector<int> cells{1, 2, 3};
  auto packed = ferry::pack(Tape{3, cells.data(), &cells[2]});
  packed.root()->count = 0;
  const std::string before = read_file(path);
  EXPECT_THAT(error_of([&] { ferry::save(packed, path); }),
              AllOf(HasSubstr("Tape.head"), HasSubstr("outside the array")));
  EXPECT_EQ(read_file(path), before);

  packed.root()->head = packed.root()->cells;
  ferry::save(packed, path);
  const auto loaded = ferry::load<Tape>(path);
  EXPECT_EQ(loaded.root()->head.get(), loaded.root()->cells.get());
}

}  // namespace
}  // namespace file_tests
