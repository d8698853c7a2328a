// Whatever ferry::open accepts can be read without leaving the bytes.

#include <ferry/walk/reader.h>

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "tests/fuzz/input.h"
#include "tests/fuzz/mesh.h"
#include "tests/support/letter.h"

namespace {

using fuzz::Cell;
using fuzz::Mesh;

volatile std::uint64_t sink = 0;

template <class Link>
void read(const Link& array, std::int64_t count) {
  if (count != 0) sink = std::accumulate(array.get(), array.get() + count, std::uint64_t{0});
}

void read_cell(const ferry::flat<Cell>& cell, int width, int hops) {
  if (cell.weights) read(cell.weights, width);
  read(cell.marks, cell.kind * 2);
  if (cell.kind == 1 && cell.word) sink = std::strlen(cell.word.get());
  if (hops == 0) return;
  if (cell.neighbour) read_cell(*cell.neighbour, width, hops - 1);
  if (cell.kind == 1 && cell.extra) {
    read_cell(*static_cast<const ferry::flat<Cell>*>(cell.extra.get()), width, hops - 1);
  }
}

void read_fork(const ferry::flat<fuzz::Fork>* fork, int hops) {
  if (fork == nullptr || hops == 0) return;
  sink = fork->is_open ? 1 : 0;
  for (const auto& way : fork->ways) read_fork(way.get(), hops - 1);
}

void read_chains(const ferry::flat<Mesh>& mesh) {
  int hops = 100;
  for (const auto* at = mesh.notes.get(); at != nullptr && --hops != 0; at = at->next)
    sink = std::strlen(at->text.c_str()) + (at->is_done ? 1 : 0);
  for (const auto& bead : mesh.beads) {
    hops = 4;
    for (const auto* at = &bead; at != nullptr && --hops != 0; at = at->next)
      sink = std::accumulate(at->shades.begin(), at->shades.end(), std::uint64_t{0});
  }
}

void read_mesh(const ferry::flat<Mesh>& mesh) {
  read_chains(mesh);
  read_fork(mesh.fork.get(), 6);
  read(mesh.row_start, mesh.rows + 1);
  for (int i = 0; i != mesh.row_start[mesh.rows]; ++i) read_cell(mesh.cells[i], mesh.width, 3);
  for (int i = 0; i != mesh.rows; ++i) read(mesh.table[i], mesh.width);
  read(mesh.column.values, 4);
  for (const auto& tape : mesh.tapes) {
    if (tape.begin && tape.head) read(tape.begin, tape.head - tape.begin);
  }
  for (const auto& tray : mesh.trays) {
    read(tray.slots, 2);
    for (const fuzz::Weight& weight : std::span(tray.weights.data(), tray.weights.capacity()))
      sink = weight.share;
  }
  for (const auto& strip : mesh.strips) {
    read(strip.vertices, strip.length);
    sink = std::accumulate(strip.colours.begin(), strip.colours.end(), std::uint64_t{0});
    sink = std::accumulate(strip.name.begin(), strip.name.end(), std::strlen(strip.name.c_str()));
  }
}

/// A letter is small enough for a glance. What that accepts, a walk must too.
void check_letter(std::span<const std::byte> bytes) {
  using namespace ferry::detail;
  ferry::open<ferry::test::Letter>(bytes);
  try {
    table records;
    verify(bytes, root_type_of<ferry::test::Letter, void>(), {}, records);
  } catch (const ferry::error&) {
    std::abort();
  }
}

template <class T>
bool holds(std::span<const std::byte> bytes) {
  using namespace ferry::detail;
  return bytes.size() >= sizeof(header) &&
         load<header>(bytes.data()).fingerprint == root_type_of<T, void>().fingerprint;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz::input input(data, size);
  try {
    if (holds<Mesh>(input.bytes())) {
      // Otherwise earlier inputs would decide which walk this one gets.
      ferry::detail::root_type_of<Mesh, void>().last_sharing = ferry::detail::sharing::none;
      ferry::detail::root_type_of<Mesh, void>().has_far_repeats = false;
      read_mesh(*ferry::open<Mesh>(input.bytes()).root());
    } else if (holds<ferry::test::Letter>(input.bytes())) {
      check_letter(input.bytes());
    } else {
      fuzz::use(ferry::open<sample::Sample, sample::Limits>(input.bytes()));
    }
  } catch (const ferry::error&) {  // NOLINT(bugprone-empty-catch): a refusal is a good outcome.
  }
  return 0;
}
