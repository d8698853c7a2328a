#include <ferry/file/outline.h>
#include <ferry/format/error.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {
namespace {

// Numbers are LEB128. The first of an entry has its kind in the low bits.
constexpr unsigned kind_bits = 2;

void put_number(std::vector<std::byte>& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<std::byte>(value | 0x80));
  bytes.push_back(static_cast<std::byte>(value));
}

std::uint64_t take_number(std::span<const std::byte>& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 63 && !bytes.empty(); shift += 7) {
    const auto next = std::to_integer<std::uint64_t>(bytes.front());
    bytes = bytes.subspan(1);
    value |= (next & 0x7f) << shift;
    if (next < 0x80) return value;
  }
  throw error("its outline is cut short; save it again");
}

bool is_pooled_struct(const block& record) {
  return record.state == state::pooled && !record.type().slots.empty();
}

class outliner {
 public:
  explicit outliner(const table& records) : table_(records), numbers_(records.size(), block::none) {
    numbers_[0] = 0;
  }

  std::vector<std::byte> run() {
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
    for (std::size_t i = 0; i != queue_.size(); ++i) put_slots(queue_[i]);
    return std::move(bytes_);
  }

 private:
  void put_slots(std::uint32_t holder) {
    const layout& type = table_[holder].type();
    const std::uint32_t first = table_.first_child(holder);
    const std::uint32_t last = first + table_[holder].count * type.slots.size();
    const bool has_nodes = is_node(type);
    for (std::uint32_t i = first; i != last; ++i) has_nodes ? put_slots(i) : put_slot(i);
  }

  void put_slot(std::uint32_t record) {
    const outline_entry entry = entry_for(record);
    const site& chosen = table_[record].site();
    put_number(bytes_, entry.value << kind_bits | entry.what);
    if (entry.what == outline_entry::block_with_room) put_number(bytes_, entry.room);
    if (chosen.alternatives > 1) put_number(bytes_, chosen.choice);
    ++next_number_;
  }

  outline_entry entry_for(std::uint32_t index) {
    const block& record = table_[index];
    const site& chosen = record.site();
    const bool is_absent = chosen.is_void || (chosen.nested() && record.count == 0);
    if (record.state == state::null || is_absent) return {outline_entry::null};
    if (chosen.shape == shape::into) return {outline_entry::block, cursor_index(index)};
    if (record.state == state::empty) return {outline_entry::block};

    const std::uint32_t original = table_.original(index);
    if (is_pooled_struct(record) && numbers_[table_.original(record.link)] != block::none)
      return {outline_entry::repeat, numbers_[table_.original(record.link)]};
    if (numbers_[original] != block::none) return {outline_entry::repeat, numbers_[original]};
    numbers_[original] = next_number_;
    if (record.count != 0 && !record.type().slots.empty()) queue_.push_back(original);
    return {record.spare != 0 ? outline_entry::block_with_room : outline_entry::block, record.count,
            record.spare};
  }

  /// A cursor's record is of the whole array that it points into.
  std::uint64_t cursor_index(std::uint32_t index) const {
    const block& array = table_[index];
    if (array.capacity() == 0) return 0;
    const std::byte* const link = table_.slot_address(index);
    return (link + load<std::int64_t>(link) - array.address) / array.type().size[flat_geometry];
  }

  const table& table_;
  std::vector<std::uint32_t> numbers_;  ///< By record, once it is in the outline.
  std::vector<std::uint32_t> queue_ = {0};
  std::uint32_t next_number_ = 1;
  std::vector<std::byte> bytes_;
};

}  // namespace

bool can_outline(const table& records) {
  return std::ranges::none_of(records.records, [](const block& record) {
    return is_pooled_struct(record) && record.site().shape != shape::one;
  });
}

std::vector<std::byte> outline_of(const table& records) { return outliner(records).run(); }

outline_entry take_entry(std::span<const std::byte>& bytes, bool has_choice) {
  const std::uint64_t first = take_number(bytes);
  outline_entry entry{static_cast<outline_entry::kind>(first % (1 << kind_bits)),
                      first >> kind_bits};
  if (entry.what == outline_entry::block_with_room) entry.room = take_number(bytes);
  if (has_choice) entry.choice = take_number(bytes);
  return entry;
}

}  // namespace ferry::detail
