#include <ferry/cuda/partial.h>
#include <ferry/cuda/picked_arena.h>
#include <ferry/walk/reader.h>

#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

void write_size(std::byte* slot, const block& record, std::uint64_t size) {
  if (record.site().is_compact)
    return store(slot, compact_word::of(load<compact_word>(slot).distance(), size));
  store(slot + sizeof(std::int64_t), record.has(block::growable)
                                         ? size_word::growing(size, record.capacity())
                                         : size_word::fixed(size));
}

}  // namespace

void send_picks(passage& link, const plan& from, const picks& chosen, arena_ends ends) {
  const table& records = from.records();
  const picked_arena arena(from, ends.host);
  std::vector<pick> sent;
  std::vector<byte_range> copied;
  std::vector<byte_range> zeroed;
  for (const pick& part : chosen.values) {
    const block& record = records[part.record];
    if (may_resize(records, part) && part.last != record.count && record.site().terminated) {
      throw_changed(records, part.record, "on the host");
    }
    if (record.has(sends) || !record.type().slots.empty()) {
      sent.push_back(part);
      arena.add_members(part, copied);
    } else if (record.state != state::nested) {
      arena.add_members(part, zeroed);
    }
  }
  const auto copying = arena.share(sent);
  const std::vector<strip> to_copy = strips_of(joined(std::move(copied)));
  const std::vector<strip> to_zero = strips_of(joined(std::move(zeroed)));

  copying.run([&](auto each) {
    each([&](const piece& work) { arena.copy(sent[work.record], work, sends); });
  });
  for (const pick& part : chosen.values) {
    const block& record = records[part.record];
    if (!may_resize(records, part) || record.site().storage != storage::sequence) continue;
    write_size(ends.host + arena.slot_of(part.record), record, part.last);
  }
  link.follow_kernels();
  link.copy(ends, to_copy, cudaMemcpyHostToDevice);
  for (const strip& part : to_zero) link.zero(ends.device, part);
}

}  // namespace ferry::detail
