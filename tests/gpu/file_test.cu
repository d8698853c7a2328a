// A saved arena goes to the GPU without being packed again, and one from the GPU can be saved.

#include <ferry/file.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/gpu/on_gpu.cuh"

namespace {

using Rows = std::vector<std::vector<int>>;

class Files : public gpu_test::on_gpu {
 protected:
  ~Files() override { std::filesystem::remove(path); }

  std::string path = testing::TempDir() + "rows_" + std::to_string(getpid());
};

__global__ void double_rows(ferry::flat<Rows>* rows) {
  for (int& item : (*rows)[threadIdx.x]) item *= 2;
}

TEST_F(Files, LoadedArenaUploadsAndDownloadsIntoFreshObjects) {
  ferry::save(ferry::pack(Rows{{1, 2}, {}, {3}}), path);
  auto on_gpu = ferry::upload(ferry::load<Rows>(path));
  double_rows<<<1, 3>>>(on_gpu.root());
  Rows fresh;
  on_gpu.download(fresh);
  EXPECT_EQ(fresh, (Rows{{2, 4}, {}, {6}}));
}

TEST_F(Files, LoadedArenaDownloadsToAHostArena) {
  ferry::save(ferry::pack(Rows{{1, 2}, {}, {3}}), path);
  auto on_gpu = ferry::upload(ferry::load<Rows>(path));
  double_rows<<<1, 3>>>(on_gpu.root());
  const auto back = on_gpu.download();
  EXPECT_EQ((*back.root())[2][0], 6);
  Rows fresh;
  back.unpack(fresh);
  EXPECT_EQ(fresh, (Rows{{2, 4}, {}, {6}}));
  ferry::save(back, path);
  const auto loaded = ferry::load<Rows>(path);
  EXPECT_EQ((*loaded.root())[0][1], 4);
}

TEST_F(Files, DownloadedArenaCanBeSaved) {
  const Rows rows = {{1, 2}, {}, {3}};
  auto on_gpu = ferry::upload(rows);
  double_rows<<<1, 3>>>(on_gpu.root());
  ferry::save(on_gpu.download(), path);
  Rows fresh;
  ferry::load<Rows>(path).unpack(fresh);
  EXPECT_EQ(fresh, (Rows{{2, 4}, {}, {6}}));
}

}  // namespace
