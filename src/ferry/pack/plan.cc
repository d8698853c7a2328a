#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/format/header.h>
#include <ferry/pack/item_runs.h>
#include <ferry/pack/plan.h>
#include <ferry/pack/replay.h>
#include <ferry/pack/write.h>
#include <ferry/walk/nodes.h>
#include <ferry/walk/read_leaves.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/spell_leaves.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace ferry::detail {
namespace {

bool is_growable_container(const block& record) {
  return record.has(block::growable) && record.site().storage > storage::unique;
}

}  // namespace

plan::plan(std::span<const root> roots, detail::settings settings)
    : roots_(roots.begin(), roots.end()), settings_(std::move(settings)) {
  views_.resize(std::ranges::count(roots, true, &root::is_view));
  auto view = views_.begin();
  for (root& next : roots_) {
    if (settings_.native && !next.type->not_native.empty()) {
      throw error(next.type->not_native, "a native arena holds only raw pointers",
                  "use ferry::upload, or skip the member");
    }
    if (!next.is_view) continue;
    next.address = std::memcpy(view++->data(), next.address, next.type->type().size[host_geometry]);
  }
  table_.side.context = settings_.context.data();
  table_.arena_geometry = settings_.native ? host_geometry : flat_geometry;
  table_.threads = thread_count(settings_.threads);
  walk(table_, roots_, settings_.demands.empty() ? detail_kept::brief : detail_kept::every_record);
  meet_demands();
  regions_ = place(table_, sizeof(header) + settings_.context.size(), settings_.spare);
  if (regions_.size > compact_word::reach &&
      std::ranges::any_of(roots_, &root_type::has_compact, &root::type)) {
    throw error("arena", "with ferry::compact it may have at most 512 GiB", "remove that rule");
  }
}

plan::plan(const plan& runs, split)
    : roots_(split_runs(runs.roots_)), settings_(runs.settings_), regions_(runs.regions_) {
  split_runs(runs.roots_, runs.records(), table_);
}

/// A demand made for another shape does no harm: it adds capacity that is not needed.
void plan::meet_demands() {
  for (const auto [index, capacity] : settings_.demands) {
    if (index >= table_.size()) continue;
    block& record = table_[index];
    if (!is_growable_container(record) || capacity <= record.capacity()) continue;
    record.spare = capacity - record.count;
    if (record.state != state::empty) continue;
    record.state = state::placed;
    record.alignment_log = std::countr_zero(record.type().alignment[flat_geometry]);
  }
}

const table& plan::records() const {
  if (!table_.is_brief()) return table_;
  const std::scoped_lock lock(spelling_);
  if (!spelled_out_) {
    auto full = std::make_unique<table>();
    full->copy_from(table_);
    if (!table_.leaves.empty()) spell_out_leaves(table_, *full);
    if (table_.nodes) spell_out_nodes(table_, *full);
    spelled_out_ = std::move(full);
  }
  return *spelled_out_;
}

const plan& plan::item_by_item() const {
  if (!has_runs(roots_)) return *this;
  const std::scoped_lock lock(splitting_);
  if (!split_) split_.reset(new plan(*this, split{}));
  return *split_;
}

std::uint64_t plan::root_offset(std::uint32_t index) const {
  return table_[index].state == state::empty ? empty_target : table_.offset_of(index);
}

bool plan::has_roots(std::span<const root> roots) const {
  return std::ranges::equal(roots, roots_, [](const root& now, const root& then) {
    const std::uint64_t size = now.type->type().size[host_geometry];
    return now.type == then.type && now.count == then.count && now.read_only == then.read_only &&
           (then.is_view ? std::memcmp(now.address, then.address, size) == 0
                         : now.address == then.address);
  });
}

bool plan::matches(std::span<const root> roots, match wanted) const {
  if (!has_roots(roots)) return false;
  const auto is_same = [this, wanted](const extent& now, const block& then) {
    const bool compares_values = wanted == match::for_writing && now.site->host.scatter != nullptr;
    return is_unchanged(table_, now, then) &&
           (now.capacity == 0 || now.alignment <= then.alignment()) &&
           (!compares_values || has_same_elements(table_, now, then));
  };
  const bool has_same_records = replay(table_, [&] {
    return [&, host = reader(table_)](const rows& elements) mutable {
      for (std::uint32_t s = 0; s != elements.type->slots.size(); ++s) {
        if (column_is_unchanged(host, table_, elements, s)) continue;
        for (std::size_t i = 0; i != elements.size; ++i) {
          if (!is_same(host.read(elements.frames[i], elements.type->slots[s]),
                       table_[elements.children[i] + s]))
            return false;
        }
      }
      return true;
    };
  });
  return has_same_records && (!table_.nodes || nodes_are_unchanged(table_)) &&
         (table_.leaves.empty() || all_sheets(table_, table_.sheets, [this](const sheet& part) {
            return leaves_are_unchanged(table_, part);
          }));
}

void plan::write_header(std::byte* out) const {
  const bool is_openable = roots_.size() == 1 && !settings_.native;
  store(out, header{.fingerprint = is_openable ? roots_[0].type->fingerprint : 0,
                    .size = regions_.size,
                    .root = roots_.empty() ? 0 : root_offset(),
                    .spare = regions_.spare,
                    .context_size = static_cast<std::uint32_t>(settings_.context.size()),
                    .alignment = static_cast<std::uint32_t>(regions_.alignment)});
  std::ranges::copy(settings_.context, out + sizeof(header));
}

void plan::write(std::byte* out, std::uintptr_t device_address) const {
  write({0, regions_.upload_end, {0, table_.size()}}, out, device_address);
}

void plan::write(const window& part, std::byte* out, std::uintptr_t device_address) const {
  if (part.begin == 0) write_header(out);
  write_blocks(table_, part,
               part.begin == 0 && part.end == regions_.upload_end && part.records.first == 0 &&
                   part.records.last == table_.size(),
               out, device_address);
  if (part.end > regions_.blocks_end) {
    std::byte* const spare = out + (regions_.spare - part.begin);
    std::fill(out + (regions_.blocks_end - part.begin), spare, std::byte{0});
    store(spare, spare_header{sizeof(spare_header), regions_.spare_size});
  }
}

side plan::arena_side(std::span<const std::byte> bytes, std::uintptr_t device_address) const {
  return {settings_.native ? side::native : side::flat, settings_.context.data(),
          bytes.first(regions_.size), sizeof(header) + settings_.context.size(), device_address};
}

settings plan::enough_for(std::span<const std::byte> bytes) const {
  detail::settings result = settings_;
  result.demands.clear();
  if (regions_.spare != 0) {
    const std::uint64_t wanted = load<spare_header>(bytes.data() + regions_.spare).wanted;
    if (wanted > regions_.spare_size) result.spare = wanted - sizeof(spare_header);
  }
  const table& all = records();
  for (std::uint32_t i = all.roots; i != all.size(); ++i) {
    if (!is_growable_container(all[i])) continue;
    const origin from = all.origin_of(i);
    const std::uint64_t slot_offset = all.offset_of(from.parent) + from.at->offset[flat_geometry] +
                                      from.element * all[from.parent].type().size[flat_geometry];
    const size_word size{load<std::uint64_t>(bytes.data() + slot_offset + sizeof(std::int64_t))};
    if (size.wanted() > max_capacity) {
      throw error(all.path(i), "it needs more than the 2^31 - 1 elements that can be appended",
                  "spread them over several vectors");
    }
    if (size.wanted() > all[i].capacity() || !settings_.demands.empty()) {
      result.demands.push_back(
          {i, static_cast<std::uint32_t>(std::max(size.wanted(), all[i].capacity()))});
    }
  }
  return result;
}

}  // namespace ferry::detail
