#pragma once

#include <ferry/ferry.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// The rules that the sample lacks: those that read through links, parents and the root, pointers to
// pointers, unions and tagged pointers.

namespace fuzz {

struct Cell {
  std::uint16_t* weights;
  Cell* neighbour;
  std::uint8_t kind;
  union {
    std::int64_t number;
    const char* word;
  };
  void* extra;
  bool* marks;
};
FERRY_DESCRIBE(Cell, (weights, ferry::array(root.width).or_null()), (neighbour, ferry::one), kind,
               (number, ferry::when(self.kind == 0)),
               (word, ferry::when(self.kind == 1, ferry::c_string)),
               (extra, ferry::one.as<void, Cell>(self.kind)), (marks, ferry::array(self.kind * 2)));

struct Column {
  int* values;
};
FERRY_DESCRIBE(Column, (values, ferry::array(parent.rows).capacity(4)));

/// Enough of these are verified as a sheet.
struct Strip {
  std::uint8_t length;
  std::uint16_t* vertices;
  std::string name;
  std::vector<std::uint16_t> colours;
};
FERRY_DESCRIBE(Strip, length, (vertices, ferry::array(self.length)), name,
               (colours, ferry::compact));

/// These are verified as a graph.
struct Fork {
  bool is_open;
  Fork* ways[2];
};
FERRY_DESCRIBE(Fork, is_open, (ways, ferry::one));

/// These are verified as a chain.
struct Note {
  bool is_done;
  std::string text;
  Note* next;
};
FERRY_DESCRIBE(Note, is_done, text, (next, ferry::one));

/// An array of these is a pool, and a sheet if they all point into it.
struct Bead {
  Bead* next;
  std::span<std::uint16_t> shades;
};
FERRY_DESCRIBE(Bead, (next, ferry::one), shades);

/// Enough of these make a sheet with cursors.
struct Tape {
  std::uint8_t length;
  std::uint16_t* begin;
  std::uint16_t* head;
};
FERRY_DESCRIBE(Tape, length, (begin, ferry::array(self.length)), (head, ferry::into(self.begin)));

struct Weight {
  std::uint8_t joint;
  std::uint16_t share;
};

/// Enough of these make a sheet with capacities and padding.
struct Tray {
  std::uint8_t length;
  std::uint16_t* slots;
  std::vector<Weight> weights;
};
FERRY_DESCRIBE(Tray, length, (slots, ferry::array(self.length).capacity(2)),
               (weights, ferry::capacity(2)));

struct Mesh {
  int rows;
  int width;
  int* row_start;
  Cell* cells;
  int** table;
  Column column;
  std::vector<Strip> strips = {};
  Fork* fork = nullptr;
  Note* notes = nullptr;
  std::vector<Bead> beads = {};
  std::vector<Tape> tapes = {};
  std::vector<Tray> trays = {};
};
FERRY_DESCRIBE(Mesh, rows, width, (row_start, ferry::array(self.rows + 1)),
               (cells, ferry::array(self.row_start[self.rows])),
               (table, ferry::array(self.rows, ferry::array(self.width))), column, strips,
               ((fork, notes), ferry::one), beads, tapes, trays);

}  // namespace fuzz
