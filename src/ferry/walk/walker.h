#pragma once

#include <ferry/walk/duplicates.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <mutex>
#include <vector>

namespace ferry::detail {

/// Which blocks a walker marks. The nodes of a graph are always among them.
enum class marking : std::uint8_t { nodes, visited, all };

/// What a walker does about blocks that may be the same memory, and which need no records.
struct walk_mode {
  bool drops_duplicates = false;
  footprint* seen = nullptr;  ///< If not null, blocks are marked, and the walk stops at any doubt.
  marking marks = marking::visited;
  bool keeps_leaves = false;  ///< Sheets keep leaves, or in an arena nothing, if they all can.
  bool keeps_nodes = false;   ///< Nodes make a graph, if they can.
  node_search nodes = node_search::nowhere;
  bool finds_pools = true;
  bool has_bools = false;
  bool has_nodes = false;
};

/// Goes through the records in order and appends their children: on many threads while there are
/// many to do, and otherwise a few at a time on one. Either way the result is the same.
class walker {
 public:
  walker(table& records, const root_type& first, const walk_mode& mode);

  /// Walks the records that it has not yet seen, and all below them. Returns false if it stopped.
  bool run();

  bool found_duplicates() const { return has_joined_cursors_ || duplicates_.dropped() != 0; }

 private:
  void expand_records(bool are_new);
  void find_pools(expander& alone);
  void step(expander& alone);
  weight slots_now(std::uint32_t index) const;
  void expand_unnoted(const rows& elements);
  bool expand_alone(wave range, expander& alone);
  void expand_in_parallel(wave range);
  bool is_chain_waiting() const;
  bool follow_chain(expander& alone);
  std::size_t follow_links(raw_vector<std::uint32_t>& queue, std::uint32_t children,
                           std::uint64_t offered);
  void finish_chain(std::span<const std::uint32_t> objects, std::size_t visited,
                    std::size_t first_new, expander& alone);
  bool leaves_seeds() const { return mode_.has_nodes && table_.nodes_begin == 0; }
  void expand_sheets_and_nodes();
  void expand_seeds(std::span<const std::uint32_t> seeds);
  void expand_sheets(bool may_keep_leaves);
  bool keep_leaves();
  bool read_leaves_from(std::size_t first);
  void add_sheets_below_records(std::size_t first);
  void expand_as_records(std::size_t first, std::size_t last);
  void check_bools_in(wave range);
  void take_results(expander& from);
  void take_own_results(expander& from);
  bool may_add(std::uint64_t slots);
  void spend(std::uint64_t work, std::uint32_t record);
  void extend(std::uint64_t more);
  expander make_expander() const;

  table& table_;
  const root_type& first_;
  walk_mode mode_;
  duplicate_finder duplicates_;
  pool_set pools_;
  wave level_ = {0, 0};  ///< While it takes pools, the level that it is visiting.
  bool is_level_unnoted_ = false;
  std::uint32_t next_ = 0;
  std::uint64_t offered_ = 0;  ///< Records that may repeat, and perhaps a few more.
  std::uint64_t budget_ = block::none - 1 - table_.size();
  std::uint64_t unsettled_ = 512;  ///< How many records there may be before the footprint settles.
  bool has_joined_cursors_ = false;
  bool has_stopped_ = false;
  std::mutex mutex_;
  std::vector<std::uint32_t> deferred_;  ///< Records whose slots go in sheets.
};

}  // namespace ferry::detail
