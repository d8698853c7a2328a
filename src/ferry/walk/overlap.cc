#include <ferry/base/parallel.h>
#include <ferry/base/sample_sort.h>
#include <ferry/format/error.h>
#include <ferry/walk/cluster.h>
#include <ferry/walk/overlap.h>
#include <ferry/walk/ranges.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace ferry::detail {
namespace {

/// An object with several holders has been walked under each. All must find the same in its slots.
void check_rules_agree(const table& records) {
  std::unordered_map<const std::byte*, std::uint32_t> first_child;
  for (std::uint32_t i = records.roots; i != records.size(); ++i) {
    const block& child = records[i];
    if (child.has(block::region) || !records[child.parent].type().contextual) continue;
    const origin from = records.origin_of(i);
    if (from.at->site->nested()) continue;
    const std::uint32_t other = first_child.try_emplace(records.slot_address(i), i).first->second;
    if (records[other].count != child.count || records[other].spare != child.spare ||
        records[other].type().identity != child.type().identity) {
      throw error(records.path(i),
                  "its rule gives " + std::to_string(child.count) + " elements here, and " +
                      std::to_string(records[other].count) + " as " + records.path(other),
                  "give each holder its own copy, or make their rules agree");
    }
  }
}

/// Numbers the regions, in an order that does not depend on addresses. Returns false if one has yet
/// to be walked.
bool number_regions(table& records, std::span<findings> by_task) {
  struct by_model {
    std::uintptr_t begin;
    region* of;
  };
  raw_vector<by_model> all;
  bool is_complete = true;
  for (findings& finder : by_task) {
    for (region& next : finder.regions) {
      all.push_back({next.record.parent, &next});
      is_complete &= next.first_alias != next.last_alias;
    }
  }
  raw_vector<by_model> scratch;
  scratch.resize(all.size());
  sort_by_start<by_model>(all, scratch);
  for (std::uint32_t index = records.size(); const by_model& next : all) next.of->index = index++;
  records.records.resize(records.size() + all.size());
  return is_complete;
}

/// Moves regions and aliases to the table.
void keep(table& records, std::span<findings> by_task) {
  std::vector<std::size_t> starts(by_task.size() + 1);
  for (std::size_t t = 0; t != by_task.size(); ++t)
    starts[t + 1] = starts[t] + by_task[t].aliases.size();
  records.aliases.resize(0);
  records.aliases.resize(starts.back());
  run_tasks(starts.back() > 8192 ? records.threads : 1, by_task.size(), [&](std::size_t t) {
    const findings found = std::move(by_task[t]);
    for (const region& next : found.regions) {
      records[next.index] = next.record;
      for (std::size_t i = next.first_alias; i != next.last_alias; ++i)
        found.aliases[i].leader = next.index;
    }
    std::ranges::copy(found.aliases, records.aliases.begin() + starts[t]);
  });
}

}  // namespace

bool resolve_overlaps(table& records) try {
  std::vector<findings> by_task;
  std::once_flag sized;
  find_clusters(records, [&](std::size_t task, std::span<const range> members) {
    std::call_once(sized,
                   [&] { by_task.resize(std::min<std::size_t>(records.size(), most_buckets)); });
    resolve_cluster(records, members, by_task[task]);
  });

  if (std::ranges::any_of(by_task, &findings::rules_may_differ)) check_rules_agree(records);
  records.aliases_have_slots = std::ranges::any_of(by_task, &findings::aliases_have_slots);
  const bool is_complete = number_regions(records, by_task);
  keep(records, by_task);
  return is_complete;
} catch (const bad_overlap& found) {
  throw error(records.path(found.later), "it overlaps " + records.path(found.earlier) + found.how,
              "point it at a whole object or member of its own type, or correct its count");
}

}  // namespace ferry::detail
