#include <ferry/format/error.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/reshaper.h>

#include <algorithm>
#include <cstring>

namespace ferry::detail {

void reshaper::run() {
  note_owners();
  take_host_ownership();
  settle_roots();
  settle_all();
  check_homes_are_apart();
  for (const pending_link& link : links_) translate(link);
  for (const pending_link& link : idle_cursors_) rewind(link);
  spare_the_unlinked();
  changes_.commit(arena_.threads, in_);
}

void reshaper::refuse(std::uint32_t record, const std::string& cause, const char* remedy) const {
  throw error(arena_.path(record), cause, remedy);
}

void reshaper::note_owners() {
  for (std::uint32_t i = arena_.roots; i != arena_.size(); ++i) {
    const block& record = arena_[i];
    if (record.state <= state::empty || record.has(block::region)) continue;
    destination& leader = blocks_[leaders_[i]];
    if (!record.site().borrows()) leader.has_owner = true;
    if (record.site().host.share != nullptr && leaders_.is_whole(i)) leader.sharer = i;
  }
}

/// Keeps every shared object alive, and frees every unique one from its owner.
void reshaper::take_host_ownership() {
  for (std::uint32_t i = host_.roots; i != host_.size(); ++i) {
    const block& record = host_[i];
    const site& how = record.site();
    if (record.state <= state::empty || record.has(block::region)) continue;
    auto* const member = const_cast<std::byte*>(host_.slot_address(i));
    if (how.host.share != nullptr && !owners_.contains(record.address)) {
      owners_.emplace(record.address, how.host.share(member));
    }
    if (how.storage != storage::unique || how.host.get(member).address == nullptr) continue;
    const origin from = host_.origin_of(i);
    if (!writes_all_ && !is_written(host_[from.parent], *from.at)) continue;
    tickets_.resize(host_.size(), block::none);
    tickets_[homes_.leader(i)] = changes_.release(how, member);
  }
}

void reshaper::settle_roots() {
  for (std::uint32_t i = 0; i != arena_.roots; ++i) {
    if (arena_[i].state == state::empty || !leaders_.is_whole(i)) continue;
    const std::uint32_t leader = leaders_[i];
    if (blocks_[leader].address != nullptr) continue;
    // A root that something else owns, as in a batch of a vector and of its element, follows it.
    if (blocks_[leader].has_owner && homes_.is_mobile(i)) continue;
    settle_at_home(leader, const_cast<std::byte*>(host_[i].address));
  }
}

/// Owners go first, so that a pointer to what they own finds it settled.
void reshaper::settle_all() {
  std::uint32_t unreached = 0;
  for (std::size_t next = 0;;) {
    if (next != visits_.size()) {
      visit_slots(visits_[next++]);
    } else if (!wanted_.empty()) {
      const std::uint32_t leader = wanted_.top().second;
      wanted_.pop();
      if (blocks_[leader].address == nullptr) settle_borrowed(leader);
    } else if (unreached != arena_.size()) {
      if (arena_[unreached].state == state::placed && arena_[unreached].comes_back())
        want(unreached);
      ++unreached;
    } else {
      return;
    }
  }
}

void reshaper::want(std::uint32_t record) {
  const std::uint32_t leader = leaders_[record];
  destination& to = blocks_[leader];
  if (to.address == nullptr && !std::exchange(to.is_wanted, true))
    wanted_.emplace(to.has_owner, leader);
}

void reshaper::settle(std::uint32_t leader, std::byte* address, std::uint64_t first_fresh) {
  const block& record = arena_[leader];
  const layout& type = record.type();
  blocks_[leader].address = address;
  const std::uint64_t kept = std::min(first_fresh, record.count);
  if (!type.runs.empty()) {
    if (kept != 0 && record.comes_back()) changes_.copy({&type, record.address, address, kept});
    if (kept != record.count) {
      changes_.copy({&type, record.address + kept * type.size[in_],
                     address + kept * type.size[host_geometry], record.count - kept, both_ways});
    }
  }
  if (!type.slots.empty()) visits_.push_back({leader, first_fresh});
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

void reshaper::settle_at_home(std::uint32_t leader, std::byte* address) {
  const block& record = arena_[leader];
  // Constant text may be read-only memory, and no owner vouches for it.
  const bool rewrites = writes_all_ && record.has(block::writable);
  if (writes_all_ && !rewrites && !has_same_values(record, address)) {
    refuse(leader, "the destination points at other values, which are const",
           "point it at equal ones, or let a container own them");
  }
  if (rewrites || record.comes_back()) {
    used_.push_back({address, address + record.count * record.type().size[host_geometry], leader});
  }
  settle(leader, address, rewrites ? 0 : none_fresh);
}

void reshaper::settle_borrowed(std::uint32_t leader) {
  const destination& to = blocks_[leader];
  if (arena_[leader].site().storage == storage::gathered) {
    refuse(leader, "a pointer leads into it, and it is not an array on the host",
           "do not point into it");
  }
  std::byte* const home = homes_.find(arena_, leader);
  if (to.sharer == block::none || to.has_owner) {
    if (home == nullptr) refuse_homeless(leader);
    return settle_at_home(leader, home);
  }
  const bool is_stale = writes_all_ && !arena_[leader].has(block::writable);
  if (home != nullptr && !is_stale && shared_homes_.insert(home).second)
    return settle_at_home(leader, home);
  const site& how = arena_[to.sharer].site();
  if (how.host.make_shared == nullptr) refuse_to_make(to.sharer);
  std::shared_ptr<void> made = how.host.make_shared(arena_[leader].capacity());
  auto* const address = static_cast<std::byte*>(made.get());
  owners_.insert_or_assign(address, std::move(made));
  settle(leader, address, 0);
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

void reshape(const table& arena, table& host, const std::vector<mirror>& mirrored,
             bool writes_all) {
  reshaper(arena, host, mirrored, writes_all).run();
}

}  // namespace ferry::detail
