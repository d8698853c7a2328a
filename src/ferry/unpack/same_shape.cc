#include <ferry/pack/replay.h>
#include <ferry/unpack/copy_out.h>
#include <ferry/unpack/keys.h>
#include <ferry/unpack/read_sheets.h>
#include <ferry/unpack/same_shape.h>
#include <ferry/walk/sweep.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <forward_list>
#include <memory>
#include <mutex>
#include <vector>

namespace ferry::detail {
namespace {

/// A plain array whose length, or whose container's buffer, is not what the plan says.
struct resized {
  std::uint32_t record;
  std::byte* member;
  std::uint64_t count;
  std::unique_ptr<change> growth = nullptr;
};

/// An `into` pointer that a kernel has moved.
struct moved_cursor {
  std::byte* member;
  const std::byte* target;
};

/// A `vector<bool>`, whose elements cannot be copied as bytes.
struct bit_vector {
  const site* how;
  std::byte* member;
  const std::byte* values;
};

/// What one thread found to differ from the plan.
struct differences {
  std::vector<resized> arrays;
  std::vector<moved_cursor> cursors;
  std::vector<bit_vector> bits;
};

class same_shape_reader {
 public:
  same_shape_reader(const plan& from, const table& records, const side& arena)
      : plan_(from), table_(records), arena_(arena), in_(arena.geometry()) {}

  bool check() {
    if (!replay(table_, [this] { return slot_check(*this); }) || !sheets_.check()) return false;
    list_resized();
    if (any_type_has(&root_type::has_keys) && !keys_are_unchanged(table_, arena_, is_resized_))
      return false;
    if (any_type_has(&root_type::has_bools)) check_all_bools();
    return true;
  }

  /// Does all that can fail.
  void allocate() {
    try {
      each_resized([this](resized& array) {
        const site& how = table_[array.record].site();
        if (how.storage == storage::sequence && array.count > how.host.get(array.member).room) {
          array.growth = how.host.prepare(array.member, array.count);
        }
      });
    } catch (...) {
      for (resized* array : resized_) {
        if (array->growth) array->growth->undo();
      }
      throw;
    }
  }

  void commit() {
    const auto comes_back = [](const block& record) {
      return both(is_placed(record), record.comes_back());
    };
    const auto weigh = [this](std::uint32_t i) FERRY_INLINE_LAMBDA {
      const bool is_apart = (resized_.size() != 0 && is_resized_[i]) ||
                            table_.has_leaves(table_[i]) ||
                            table_[i].site().host.scatter != nullptr;
      return is_apart ? weight{} : copy_weight(table_[i].type(), table_[i].count);
    };
    // The splits allocate, so they are made before anything is written.
    const auto weigh_resized = [this](std::uint32_t i) {
      return copy_weight(table_[resized_[i]->record].type(), resized_[i]->count);
    };
    const sweeper blocks(table_.threads, table_.size(),
                         bytes_down() - std::min(bytes_down(), table_.bytes_in_sheets), weigh,
                         records_where(table_, comes_back));
    const sweeper arrays(table_.threads, resized_.size(), resized_.size() == 0 ? 0 : bytes_down(),
                         weigh_resized);
    allocate();

    each_resized([this](resized& array) {
      const site& how = table_[array.record].site();
      if (how.host.resize != nullptr) how.host.resize(array.member, array.count);
      array.member = static_cast<std::byte*>(const_cast<void*>(how.host.get(array.member).address));
      array.growth.reset();
    });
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
    arrays.run([&](auto each) {
      copier mine(in_, streaming_);
      each([&](const piece& work) {
        const resized& array = *resized_[work.record];
        const block& record = table_[array.record];
        mine.add({&record.type(), arena_.arena.data() + record.offset, array.member, array.count},
                 work.first, work.last);
      });
      mine.finish();
    });
    for (const differences& found : found_) {
      for (const moved_cursor& cursor : found.cursors) store(cursor.member, cursor.target);
      for (const bit_vector& next : found.bits) {
        next.how->host.scatter(next.member, reinterpret_cast<const bool*>(next.values));
      }
    }
  }

 private:
  bool any_type_has(bool root_type::* property) const {
    return std::ranges::any_of(plan_.roots(),
                               [&](const root& next) { return next.type->*property; });
  }

  void list_resized() {
    for (differences& found : found_) {
      const std::size_t first = resized_.size();
      resized_.resize(first + found.arrays.size());
      std::ranges::transform(found.arrays, resized_.begin() + first, [](resized& r) { return &r; });
    }
    if (resized_.size() == 0) return;
    is_resized_.assign(table_.size(), 0);
    each_resized([this](const resized& array) { is_resized_[array.record] = 1; });
  }

  /// One thread's comparison of slots with the plan.
  class slot_check {
   public:
    explicit slot_check(same_shape_reader& owner)
        : owner_(owner), table_(owner.table_), host_(table_), arena_(table_, owner.arena_) {}

    bool operator()(const rows& elements) {
      const layout& type = *elements.type;
      rows flat;
      flat.size = elements.size;
      for (std::size_t i = 0; i != elements.size; ++i) {
        const frame& element = elements.frames[i];
        flat.frames[i] = {arena_.address_of(element.record) + element.index * type.size[owner_.in_],
                          &type, element.index, element.record};
        __builtin_prefetch(flat.frames[i].element + prefetch_distance);
      }
      for (std::uint32_t s = 0; s != type.slots.size(); ++s) {
        if (column_is_unchanged(host_, table_, elements, s) &&
            links_are_unchanged(elements, flat, s))
          continue;
        for (std::size_t i = 0; i != elements.size; ++i) {
          if (!check(elements.frames[i], flat.frames[i], type.slots[s], elements.children[i] + s))
            return false;
        }
      }
      return true;
    }

   private:
    bool links_are_unchanged(const rows& elements, const rows& flat, std::uint32_t index) {
      const slot& member = elements.type->slots[index];
      if (member.site->storage == storage::node) return true;
      if (member.site->storage != storage::raw) {
        prefetch_originals(table_, *member.site, {elements.children, elements.size}, index);
      }
      column now;
      if (!arena_.read_column(flat.elements(), member, now)) return false;
      const auto base = reinterpret_cast<std::uintptr_t>(owner_.arena_.arena.data());
      std::uint64_t differs = 0;
      for (std::size_t i = 0; i != elements.size; ++i) {
        const block& then = table_[elements.children[i] + index];
        const std::uint64_t offset =
            then.state == state::duplicate ? table_.offset_of(then.link) : then.offset;
        differs |= (now.count[i] ^ then.count) |
                   choose(then.count != 0,
                          reinterpret_cast<std::uintptr_t>(now.address[i]) - base - offset, 0);
      }
      return differs == 0;
    }

    bool check(const frame& element, const frame& flat, const slot& member, std::uint32_t child) {
      const block& then = table_[child];
      const extent on_host = host_.read(element, member);
      const extent in_arena = arena_.read(flat, member);
      if (in_arena.site->id != then.site_id || in_arena.null != (then.state == state::null))
        return false;
      if (in_arena.capacity != 0 &&
          (then.state <= state::empty || in_arena.address != arena_.address_of(child))) {
        return false;
      }
      if (in_arena.count != then.count || in_arena.capacity != then.capacity() ||
          !is_unchanged(table_, on_host, then)) {
        return note_length({&element, &member}, child, on_host, in_arena);
      }
      if (in_arena.site->host.scatter != nullptr && then.comes_back() && then.count != 0) {
        found().bits.push_back({in_arena.site, address_of({&element, &member}), in_arena.address});
      }
      if (in_arena.site->shape == shape::into)
        note_cursor(element, flat, member, on_host, in_arena);
      return true;
    }

    bool is_written(position member) const {
      return table_[member.in->record].comes_back() && (member.at->travels & returns) != 0 &&
             !member.at->frozen;
    }

    static std::byte* address_of(position member) {
      return const_cast<std::byte*>(member.in->element) + member.at->offset[host_geometry];
    }

    bool note_length(position member, std::uint32_t child, const extent& on_host,
                     const extent& in_arena) {
      const block& then = table_[child];
      const site& how = then.site();
      if (!how.target->slots.empty() || then.has(block::contested) || then.state == state::null ||
          in_arena.capacity > then.capacity() || on_host.site != &how) {
        return false;
      }
      if (how.storage == storage::sequence) {
        if (!then.comes_back()) return true;
        if (how.host.resize == nullptr && on_host.count != in_arena.count) return false;
      } else if (how.shape != shape::array || on_host.address != then.address ||
                 on_host.capacity < in_arena.capacity) {
        return false;
      }
      if (then.comes_back()) found().arrays.push_back({child, address_of(member), in_arena.count});
      return true;
    }

    void note_cursor(const frame& element, const frame& flat, const slot& member,
                     const extent& on_host, const extent& in_arena) {
      if (on_host.capacity == 0 || !is_written({&element, &member})) return;
      const std::uint64_t index = arena_.cursor(flat, member, in_arena);
      if (index == host_.cursor(element, member, on_host)) return;
      found().cursors.push_back(
          {address_of({&element, &member}),
           on_host.address + index * on_host.site->target->size[host_geometry]});
    }

    differences& found() {
      if (found_ == nullptr) {
        const std::scoped_lock lock(owner_.mutex_);
        found_ = &owner_.found_.emplace_front();
      }
      return *found_;
    }

    same_shape_reader& owner_;
    const table& table_;
    reader host_;
    reader arena_;
    differences* found_ = nullptr;
  };

  std::uint64_t bytes_down() const { return plan_.stats().bytes_down; }

  template <class Visit>
  void each_resized(Visit visit) {
    run_ranges(table_.threads, resized_.size(), 512, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i != last; ++i) visit(*resized_[i]);
    });
  }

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
  std::mutex mutex_;
  std::forward_list<differences> found_;
  raw_vector<resized*> resized_;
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
  // Leaves serve only if nothing about them has changed.
  const table& brief = from.brief_records();
  return read(brief) || (brief.leaves.size() != 0 && read(from.records()));
}

}  // namespace ferry::detail
