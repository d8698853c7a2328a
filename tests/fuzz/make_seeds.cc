// make_seeds FOLDER: writes the first inputs of each fuzzer to a folder of its name in FOLDER.

#include <ferry/file.h>
#include <ferry/file/envelope.h>
#include <ferry/file/replacement.h>

#include <filesystem>
#include <iostream>
#include <vector>

#include "tests/fuzz/mesh.h"
#include "tests/inspect/sample.h"
#include "tests/support/letter.h"

namespace {

namespace detail = ferry::detail;
namespace fs = std::filesystem;

void write(std::span<const std::byte> bytes, const fs::path& path) {
  detail::replacement file(path);
  file.write(bytes);
  file.commit();
}

ferry::arena<fuzz::Mesh> pack_mesh() {
  int row_start[] = {0, 1, 2};
  int values[] = {1, 2, 3, 4};
  int column[] = {5, 6, 0, 0};
  int* table[] = {values, values + 1};
  std::uint16_t weights[] = {7, 8};
  bool marks[] = {true, false};
  fuzz::Cell lone = {};
  fuzz::Cell cells[] = {{weights, cells + 1, 0, {9}, nullptr, nullptr},
                        {nullptr, cells, 1, {}, &lone, marks}};
  cells[1].word = "word";
  return ferry::pack(fuzz::Mesh{2, 2, row_start, cells, table, {column}});
}

fuzz::Mesh empty_mesh() {
  static int row_start[] = {0};
  static int column[4] = {};
  return {0, 0, row_start, nullptr, nullptr, {column}};
}

ferry::arena<fuzz::Mesh> pack_strips() {
  std::uint16_t vertices[24][2] = {};
  fuzz::Mesh mesh = empty_mesh();
  for (std::uint16_t* pair : vertices) {
    const auto length = static_cast<std::uint8_t>(mesh.strips.size() % 3);
    mesh.strips.push_back(
        {length, pair, std::string(2 - length, 'a'), std::vector<std::uint16_t>(length)});
  }
  return ferry::pack(mesh);
}

ferry::arena<fuzz::Mesh> pack_tapes() {
  std::uint16_t cells[24][2] = {};
  fuzz::Mesh mesh = empty_mesh();
  for (std::uint16_t* pair : cells) {
    const auto length = static_cast<std::uint8_t>(mesh.tapes.size() % 3);
    mesh.tapes.push_back({length, pair, pair + length});
  }
  return ferry::pack(mesh);
}

ferry::arena<fuzz::Mesh> pack_trays() {
  std::uint16_t slots[24][2] = {};
  fuzz::Mesh mesh = empty_mesh();
  for (std::uint16_t* pair : slots) {
    const auto length = static_cast<std::uint8_t>(mesh.trays.size() % 3);
    mesh.trays.push_back({length, pair, std::vector<fuzz::Weight>(2 - length)});
  }
  return ferry::pack(mesh);
}

ferry::arena<fuzz::Mesh> pack_forks(bool has_cycle) {
  fuzz::Fork forks[7] = {};
  for (int i = 0; i != 3; ++i) forks[i] = {true, {&forks[2 * i + 1], &forks[2 * i + 2]}};
  if (has_cycle) forks[6] = forks[0];
  fuzz::Mesh mesh = empty_mesh();
  mesh.fork = forks;
  return ferry::pack(mesh);
}

ferry::arena<fuzz::Mesh> pack_notes_and_beads() {
  std::uint16_t shades[24] = {};
  fuzz::Note notes[24] = {};
  fuzz::Mesh mesh = empty_mesh();
  mesh.notes = notes;
  mesh.beads.resize(24);
  for (int i = 0; i != 23; ++i) {
    notes[i] = {true, std::string(i % 2, 'a'), &notes[i + 1]};
    mesh.beads[i] = {&mesh.beads[i * 7 % 24], {&shades[i], 1}};
  }
  return ferry::pack(mesh);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: make_seeds FOLDER\n";
    return 2;
  }
  const fs::path folder = argv[1];
  for (const char* name : {"open", "load", "inspect"}) fs::create_directories(folder / name);

  const auto sample = sample::pack(sample::Specimen());
  const auto mesh = pack_mesh();
  write(sample.bytes(), folder / "open/sample");
  write(mesh.bytes(), folder / "open/mesh");
  const auto strips = pack_strips();
  write(strips.bytes(), folder / "open/strips");
  const auto tapes = pack_tapes();
  write(tapes.bytes(), folder / "open/tapes");
  const auto trays = pack_trays();
  write(trays.bytes(), folder / "open/trays");
  for (const bool has_cycle : {false, true}) {
    const auto forks = pack_forks(has_cycle);
    write(forks.bytes(), folder / (has_cycle ? "open/cycle" : "open/tree"));
  }
  const auto letter = ferry::pack(ferry::test::make_letter());
  write(letter.bytes(), folder / "open/letter");
  const auto beads = pack_notes_and_beads();
  write(beads.bytes(), folder / "open/beads");
  ferry::save(beads, folder / "inspect/beads");
  ferry::save(sample, folder / "load/sample");
  ferry::save(sample, folder / "inspect/sample");
  ferry::save(mesh, folder / "inspect/mesh");
  ferry::save(strips, folder / "inspect/strips");
  ferry::save(ferry::pack(std::vector<std::vector<int>>{{1}, {}, {2, 3}}), folder / "inspect/rows");

  // With another fingerprint, load compares the types.
  const detail::mapping file(folder / "load/sample");
  const auto arena = detail::read_envelope(file.bytes()).arena.data() - file.bytes().data();
  file.bytes()[arena + offsetof(detail::header, fingerprint)] ^= std::byte{1};
  write(file.bytes(), folder / "load/other");
}
