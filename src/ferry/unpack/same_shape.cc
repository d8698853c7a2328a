#include <ferry/unpack/compare_slots.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/keys.h>
#include <ferry/unpack/read_nodes.h>
#include <ferry/unpack/read_sheets.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/resizer.h>
#include <ferry/unpack/same_shape.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <forward_list>
#include <vector>

namespace ferry::detail {
namespace {

class same_shape_reader {
 public:
  same_shape_reader(const plan& from, const table& records, const side& arena)
      : plan_(from), table_(records), arena_(arena), in_(arena.geometry()) {}

  bool check() {
    if (!compare_slots(table_, arena_, found_) || !sheets_.check(resized_) ||
        !nodes_have_same_shape(table_, arena_))
      return false;
    list_resized();
    if (any_type_has(&root_type::has_keys) && !keys_are_unchanged(table_, arena_, is_resized_))
      return false;
    if (any_type_has(&root_type::has_bools)) check_all_bools();
    return true;
  }

  void commit() {
    const auto comes_back = [](const block& record) {
      return both(is_placed(record), record.comes_back());
    };
    const auto weigh = [this](std::uint32_t i) FERRY_INLINE_LAMBDA {
      const bool is_apart = (!is_resized_.empty() && is_resized_[i]) ||
                            table_.has_brief_slots(table_[i]) ||
                            table_[i].site().host.scatter != nullptr;
      return is_apart ? weight{} : copy_weight(table_[i].type(), table_[i].count);
    };
    // The splits allocate, so they are made before anything is written.
    const sweeper blocks(table_.threads, table_.size(),
                         bytes_down() - std::min(bytes_down(), table_.brief_bytes), weigh,
                         records_where(table_, comes_back));
    const bool shares_no_state =
        std::ranges::all_of(plan_.roots(), &root_type::resizes_on_threads, &root::type);
    resizer arrays(resized_, in_, bytes_down(), shares_no_state ? table_.threads : 1);
    arrays.allocate(table_.threads);

    arrays.commit(streaming_);
    blocks.run([&](auto each) {
      copier mine(in_, streaming_);
      each([&](const piece& work) FERRY_INLINE_LAMBDA {
        const block& record = table_[work.record];
        mine.add({&record.type(), arena_.arena.data() + record.offset,
                  const_cast<std::byte*>(record.address), record.count},
                 work.first, work.last);
        if (record.type().has_nested)
          copy_nested(mine, record, record.offset, work.first, work.last);
      });
      mine.finish();
    });
    sheets_.commit(streaming_);
    read_nodes(table_, arena_);
    for (const differences& found : found_) {
      for (const moved_cursor& cursor : found.cursors) store(cursor.member, cursor.target);
      for (const scattered& next : found.containers) {
        next.how->host.scatter(next.member, next.values);
      }
    }
  }

 private:
  bool any_type_has(bool root_type::* property) const {
    return std::ranges::any_of(plan_.roots(),
                               [&](const root& next) { return next.type->*property; });
  }

  void list_resized() {
    for (const differences& found : found_) {
      if (found.arrays.empty()) continue;
      resized_.append(found.arrays);
      is_resized_.resize(table_.size());
      for (const std::uint32_t record : found.records_of_arrays) is_resized_[record] = 1;
    }
  }

  std::uint64_t bytes_down() const { return plan_.stats().bytes_down; }

  /// Takes in the whole capacity of a plain array, whose length may have changed.
  void check_all_bools() const {
    const auto weigh = [this](std::uint32_t i) {
      const block& record = table_[i];
      if (!record.walked() || !record.comes_back() || record.type().bools.empty()) return weight{};
      return copy_weight(record.type(), record.capacity());
    };
    sweeper(table_.threads, table_.size(), bytes_down(), weigh).run([&](auto each) {
      each([&](const piece& work) {
        check_bools(table_, work.record, in_, arena_.arena.data() + table_.offset_of(work.record),
                    work.first, work.last);
      });
    });
  }

  void copy_nested(copier& mine, const block& record, std::uint64_t offset, std::uint64_t first,
                   std::uint64_t last) const {
    const layout& type = record.type();
    const block* child = &table_[record.link + first * type.slots.size()];
    for (std::uint64_t i = first; i != last; ++i) {
      for (const slot& member : type.slots) {
        const block& value = *child++;
        if (value.state != state::nested || !value.comes_back()) continue;
        const std::uint64_t at =
            offset + i * type.size[in_] + member.offset[in_] + value.site().payload;
        mine.add(
            {&value.type(), arena_.arena.data() + at, const_cast<std::byte*>(value.address), 1}, 0,
            1);
        if (value.type().has_nested) copy_nested(mine, value, at, 0, 1);
      }
    }
  }

  const plan& plan_;
  const table& table_;
  const side& arena_;
  geometry in_;
  bool streaming_ = bytes_down() >= streaming_threshold;
  sheet_reader sheets_{
      table_, arena_, {plan_.regions().download_begin, plan_.regions().download_end}};
  std::forward_list<differences> found_;
  raw_vector<resized> resized_;
  std::vector<char> is_resized_;
};

}  // namespace

bool read_same_shape(const plan& from, const side& arena, std::span<const root> roots) {
  if (!from.has_roots(roots)) return false;
  const auto read = [&](const table& records) {
    same_shape_reader all(from, records, arena);
    if (!all.check()) return false;
    all.commit();
    return true;
  };
  // Records also serve for a moved cursor, say. Without homes to find, reshaping is as quick.
  const table& brief = from.brief_records();
  return read(brief) || (!brief.leaves.empty() && needs_homes(roots) && read(from.records()));
}

}  // namespace ferry::detail
