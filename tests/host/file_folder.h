#pragma once

#include <ferry/format/error.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace file_tests {

namespace fs = std::filesystem;

/// Gives each test a folder of its own.
class folder_test : public testing::Test {
 protected:
  folder_test() {
    std::string pattern = testing::TempDir() + "ferry_XXXXXX";
    folder = mkdtemp(pattern.data());
    path = folder / "data.ferry";
  }
  ~folder_test() override { fs::remove_all(folder); }

  std::set<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  fs::path folder;
  fs::path path;
};

inline std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_file(const fs::path& path, const std::string& bytes) {
  fs::remove(path);  // Some file systems flush a file that is truncated and written again.
  std::ofstream(path, std::ios::binary) << bytes;
}

/// The message of the ferry::error that `call` throws.
template <class Call>
std::string error_of(Call call) {
  try {
    call();
  } catch (const ferry::error& thrown) {
    return thrown.what();
  }
  return "no error";
}

}  // namespace file_tests
