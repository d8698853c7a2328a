#pragma once

#include <ferry/walk/sweep_sheets.h>
#include <ferry/walk/table.h>

#include <vector>

namespace ferry::detail {

/// Reads back the sheets of a table that has leaves, if kernels changed only values in them.
class sheet_reader {
 public:
  sheet_reader(const table& records, const side& arena, byte_range returned);

  /// Whether every slot, on the host and in the arena, is what its leaf says. The slots that lead
  /// to the sheets must have been checked.
  bool check();

  /// It cannot fail.
  void commit(bool streaming) const;

 private:
  bool check(const sheet& part);

  const table& table_;
  const side& arena_;
  sheet_sweeper shares_;
  std::vector<char> has_new_members_;  ///< For each sheet.
};

}  // namespace ferry::detail
