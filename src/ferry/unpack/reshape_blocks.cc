#include <ferry/base/copy.h>
#include <ferry/unpack/reshaper.h>

#include <algorithm>
#include <cstring>

namespace ferry::detail {

/// Their members and slots are left to `nodes_`.
void reshaper::settle_seeds() {
  nodes_->settle();
  std::uint32_t number = 0;
  for (const std::uint32_t seed : arena_.nodes->seeds) blocks_[seed].address = (*nodes_)[++number];
}

void reshaper::settle_roots() {
  for (std::uint32_t i = 0; i != arena_.roots; ++i) {
    if (arena_[i].state == state::empty || !leaders_.is_whole(i)) continue;
    const std::uint32_t leader = leaders_[i];
    if (blocks_[leader].address != nullptr) continue;
    // A root that something else owns, as in a batch of a vector and of its element, follows it.
    if (blocks_[leader].has_owner && homes_.is_mobile(i)) continue;
    settle_at_home(all_, leader, static_cast<std::byte*>(const_cast<void*>(roots_[i].address)));
  }
}

/// Where a block with no owner goes does not depend on any other, so it need not wait to be
/// reached.
void reshaper::settle_unowned() {
  if (host_.size() == 0) return;
  const unsigned threads = new_owners_.empty() ? arena_.threads : host_threads_;
  share(threads, arena_.size(), [this](agenda& next, std::size_t first, std::size_t last) {
    for (std::uint32_t i = first; i != last; ++i) {
      if (!blocks_[i].has_owner && is_unsettled(i)) settle_borrowed(next, i);
    }
  });
}

void reshaper::settle(agenda& next, std::uint32_t leader, std::byte* address, ages elements) {
  const block& record = arena_[leader];
  const layout& type = record.type();
  blocks_[leader].address = address;
  if (record.count == 0) return;
  if (!type.slots.empty()) next.visits.push_back({leader, record.count, elements});
  if (type.runs.empty()) return;

  // New memory is in the cache now. A destructor of the user's must not see it half written.
  constexpr std::uint64_t most_bytes_at_once = 4096;
  const std::uint64_t bytes = record.count * type.size[in_];
  if (elements.at(0) == age::made && type.dense && shares_no_state_ && bytes <= most_bytes_at_once)
    return copy_bytes(address, record.address, bytes);

  const bool keeps_old = elements.of_kept == age::old && !(type.dense && record.comes_back());
  const std::uint64_t old = keeps_old ? std::min(elements.kept, record.count) : 0;
  if (old != 0 && record.comes_back()) next.changes.copy({&type, record.address, address, old});
  if (old != record.count) {
    next.changes.copy({&type, record.address + old * type.size[in_],
                       address + old * type.size[host_geometry], record.count - old, both_ways});
  }
}

bool reshaper::has_same_values(const block& record, const std::byte* home) const {
  const layout& type = record.type();
  for (std::uint64_t i = 0; i != record.count; ++i) {
    for (const detail::run& bytes : type.runs) {
      if (std::memcmp(home + i * type.size[host_geometry] + bytes.offset[host_geometry],
                      record.address + i * type.size[in_] + bytes.offset[in_], bytes.size) != 0) {
        return false;
      }
    }
  }
  return true;
}

void reshaper::settle_at_home(agenda& next, std::uint32_t leader, std::byte* address) {
  const block& record = arena_[leader];
  // Constant text may be read-only memory, and no owner vouches for it.
  const bool rewrites = writes_all_ && record.has(block::writable);
  if (writes_all_ && !rewrites && !has_same_values(record, address)) {
    refuse(leader, "the destination points at other values, which are const",
           "point it at equal ones, or let a container own them");
  }
  if (rewrites || record.comes_back()) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    const std::uint64_t bytes = record.count * record.type().size[host_geometry];
    if (bytes != 0) next.used.push_back({begin, begin + bytes, leader});
  }
  settle(next, leader, address, {rewrites ? age::rewritten : age::old});
}

void reshaper::settle_borrowed(agenda& next, std::uint32_t leader) {
  const destination& to = blocks_[leader];
  if (arena_[leader].site().storage == storage::gathered) {
    refuse(leader, "a pointer leads into it, and it is not an array on the host",
           "do not point into it");
  }
  std::byte* const home = homes_.find(arena_, leader);
  if (to.sharer == block::none || to.has_owner) {
    if (home == nullptr) refuse_homeless(leader);
    return settle_at_home(next, leader, home);
  }
  const bool is_stale = writes_all_ && !arena_[leader].has(block::writable);
  if (home != nullptr && !is_stale && (!homes_.may_overlap() || shared_homes_.insert(home).second))
    return settle_at_home(next, leader, home);
  const site& how = arena_[to.sharer].site();
  if (how.host.make_shared == nullptr) refuse_to_make(to.sharer);
  new_owners_[leader] = how.host.make_shared(arena_[leader].capacity());
  settle(next, leader, static_cast<std::byte*>(new_owners_[leader].get()), {age::made});
}

void reshaper::refuse_homeless(std::uint32_t leader) const {
  refuse(
      leader,
      "the host has no memory for its " + std::to_string(arena_[leader].capacity()) + " elements",
      "keep counts within their capacity, give the destination's pointer an array that long, or "
      "let a container or smart pointer own it");
}

void reshaper::refuse_to_make(std::uint32_t record) const {
  refuse(record, "it changed in a way that needs a new host object, which its type cannot make",
         "give the type a default constructor and a way to resize, or keep its shape");
}

}  // namespace ferry::detail
