#pragma once

#include <ferry/base/memory.h>
#include <ferry/unpack/resizer.h>
#include <ferry/walk/sweep_sheets.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <vector>

namespace ferry::detail {

/// Reads back the sheets of a table that has leaves, if kernels changed no link in them.
class sheet_reader {
 public:
  sheet_reader(const table& records, const side& arena, byte_range returned);

  /// Whether every slot, on the host and in the arena, is what its leaf says but for its length.
  /// It fills `arrays` with those whose length may differ, which `commit` leaves out. The slots
  /// that lead to the sheets must have been checked.
  bool check(raw_vector<resized>& arrays);

  /// It cannot fail.
  void commit(bool streaming) const;

 private:
  struct findings {
    std::size_t first_array;
    unsigned listed;  ///< A bit for each slot whose arrays are listed, from that one on.
    bool has_new_members;
  };

  bool check_listing(raw_vector<resized>& arrays, bool any_may_differ);
  bool check_bools() const;
  bool check(const sheet& part, findings& out, resized* arrays) const;

  const table& table_;
  const side& arena_;
  sheet_sweeper shares_;
  std::vector<findings> found_;  ///< For each sheet.
};

}  // namespace ferry::detail
