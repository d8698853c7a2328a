#include <ferry/base/copy.h>
#include <ferry/unpack/keys.h>
#include <ferry/walk/sweep.h>

#include <atomic>
#include <cstring>

namespace ferry::detail {
namespace {

class key_comparer {
 public:
  key_comparer(const table& records, const side& arena, std::span<const char> resized)
      : table_(records), arena_(arena.arena.data()), resized_(resized) {}

  bool same_keys(const piece& work) const {
    constexpr std::uint64_t lookahead = 48;
    const block& map = table_[work.record];
    const layout& entry = *map.type().slots[0].site->target;
    const layout& key = map.site().has_values ? *entry.fields[0].type : entry;
    const block* const nodes = &table_[map.link];
    for (std::uint64_t i = work.first; i != work.last; ++i) {
      if (i + lookahead < work.last) __builtin_prefetch(nodes[i + lookahead].address);
      if (!same_key(key, nodes[i], arena_ + map.offset + i * entry.size[flat_geometry]))
        return false;
    }
    return true;
  }

 private:
  /// A key is the start of its entry, and has the first of the entry's slots.
  bool same_key(const layout& key, const block& node, const std::byte* flat) const {
    for (const run& bytes : key.runs) {
      bool is_same = false;
      with_size(bytes.size, [&](auto size) FERRY_INLINE_LAMBDA {
        is_same = std::memcmp(node.address + bytes.offset[host_geometry],
                              flat + bytes.offset[flat_geometry], size) == 0;
      });
      if (!is_same) return false;
    }
    for (std::uint32_t i = node.link; i != node.link + key.slots.size(); ++i) {
      const block& text = table_[i];
      if ((!resized_.empty() && resized_[i] != 0) || !text.type().dense) return false;
      if (text.count != 0 && std::memcmp(text.address, arena_ + table_.offset_of(i),
                                         text.count * text.type().size[host_geometry]) != 0) {
        return false;
      }
    }
    return true;
  }

  const table& table_;
  const std::byte* arena_;
  std::span<const char> resized_;
};

}  // namespace

bool keys_are_unchanged(const table& records, const side& arena, std::span<const char> resized) {
  const key_comparer comparer(records, arena, resized);
  const auto weigh = [&](std::uint32_t i) {
    const block& record = records[i];
    return record.site().keyed && record.comes_back() ? copy_weight(record.type(), record.count)
                                                      : weight{};
  };
  std::atomic<bool> same = true;
  sweeper(records.threads, records.size(), 0, weigh, records_where(records, is_placed))
      .run([&](auto each) {
        each([&](const piece& work) {
          if (!comparer.same_keys(work)) same = false;
        });
      });
  return same;
}

}  // namespace ferry::detail
