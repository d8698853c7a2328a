// Each block of the arena is given a destination, from the roots down. What a container owns goes
// where the container is. What a pointer leads to goes back to its home or, for a smart pointer
// with none, into a new object. Pointers are translated last, when every destination is known.

#include <ferry/format/error.h>
#include <ferry/unpack/homes.h>
#include <ferry/unpack/leaders.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/transaction.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <queue>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ferry::detail {
namespace {

constexpr std::uint64_t none_fresh = ~std::uint64_t{0};

/// Whether an object, or anything in its containers, has a raw pointer.
bool has_raw_pointer(const layout& type, std::unordered_set<const layout*>& seen) {
  return seen.insert(&type).second && std::ranges::any_of(type.slots, [&](const slot& member) {
           return std::ranges::any_of(
               std::span(member.site, member.site->alternatives), [&](const site& how) {
                 return how.storage == storage::raw ||
                        (!how.borrows() && has_raw_pointer(*how.target, seen));
               });
         });
}

class reshaper {
 public:
  reshaper(const table& arena, table& host, const std::vector<mirror>& mirrored, bool writes_all)
      : arena_(arena),
        host_(host),
        leaders_(arena),
        homes_(mirrored, host, writes_all),
        writes_all_(writes_all),
        blocks_(arena.size()) {}

  void run() {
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

 private:
  /// What is known of one leader of the arena.
  struct destination {
    std::byte* address = nullptr;
    std::uint32_t sharer = block::none;  ///< A shared or weak pointer to the whole of it.
    bool has_owner = false;
    bool is_container = false;  ///< The host has no memory for its spare capacity.
    bool is_wanted = false;
    bool may_move = false;  ///< It, or what holds it, shrinks at the commit and may move then.
  };

  /// A block whose slots are still to be visited. From `first_fresh` on, its elements are new.
  struct visit {
    std::uint32_t record;
    std::uint64_t first_fresh;
  };

  struct pending_link {
    std::uint32_t record;
    std::byte* member;
  };

  struct used_home {
    std::byte* begin;
    std::byte* end;
    std::uint32_t record;
  };

  [[noreturn]] void refuse(std::uint32_t record, const std::string& cause,
                           const char* remedy) const {
    throw error(arena_.path(record), cause, remedy);
  }

  void note_owners() {
    for (std::uint32_t i = arena_.roots; i != arena_.size(); ++i) {
      const block& record = arena_[i];
      if (record.state <= state::empty || record.has(block::region)) continue;
      destination& leader = blocks_[leaders_[i]];
      if (!record.site().borrows()) leader.has_owner = true;
      if (record.site().host.share != nullptr && leaders_.is_whole(i)) leader.sharer = i;
    }
  }

  /// Keeps every shared object alive, and frees every unique one from its owner.
  void take_host_ownership() {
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

  void settle_roots() {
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
  void settle_all() {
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

  void want(std::uint32_t record) {
    const std::uint32_t leader = leaders_[record];
    destination& to = blocks_[leader];
    if (to.address == nullptr && !std::exchange(to.is_wanted, true))
      wanted_.emplace(to.has_owner, leader);
  }

  void settle(std::uint32_t leader, std::byte* address, std::uint64_t first_fresh) {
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

  bool has_same_values(const block& record, const std::byte* home) const {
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

  void settle_at_home(std::uint32_t leader, std::byte* address) {
    const block& record = arena_[leader];
    // Constant text may be read-only memory, and no owner vouches for it.
    const bool rewrites = writes_all_ && record.has(block::writable);
    if (writes_all_ && !rewrites && !has_same_values(record, address)) {
      refuse(leader, "the destination points at other values, which are const",
             "point it at equal ones, or let a container own them");
    }
    if (rewrites || record.comes_back()) {
      used_.push_back(
          {address, address + record.count * record.type().size[host_geometry], leader});
    }
    settle(leader, address, rewrites ? 0 : none_fresh);
  }

  void settle_borrowed(std::uint32_t leader) {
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

  [[noreturn]] void refuse_homeless(std::uint32_t leader) const {
    refuse(
        leader,
        "the host has no memory for its " + std::to_string(arena_[leader].capacity()) + " elements",
        "keep counts within their capacity, give the destination's pointer an array that long, or "
        "let a container or smart pointer own it");
  }

  [[noreturn]] void refuse_to_make(std::uint32_t record) const {
    refuse(record, "it changed in a way that needs a new host object, which its type cannot make",
           "give the type a default constructor and a way to resize, or keep its shape");
  }

  void visit_slots(const visit next) {
    const block& record = arena_[next.record];
    const layout& type = record.type();
    std::uint32_t child = record.link;
    for (std::uint64_t i = 0; i != record.count; ++i) {
      std::byte* const element = blocks_[next.record].address + i * type.size[host_geometry];
      const bool is_fresh = i >= next.first_fresh;
      for (const slot& member : type.slots) {
        if ((is_fresh && !member.site->pinned) || is_written(record, member)) {
          visit_slot(child, element + member.offset[host_geometry], is_fresh);
        } else if (record.comes_back() && arena_[child].state > state::empty &&
                   arena_[child].site().shape == shape::array) {
          want(child);  // Its count comes back, so the host's array must be that long.
        }
        ++child;
      }
    }
  }

  void visit_slot(std::uint32_t index, std::byte* member, bool is_fresh) {
    const block& record = arena_[index];
    const site& how = record.site();
    if (how.nested()) return visit_nested(index, member, is_fresh);
    if (how.storage > storage::unique) return visit_container(index, member, is_fresh);
    if (how.fixed_size && how.host.get(member).count != record.count) {
      refuse(index, "its size changed, and its extent is static", "keep its size");
    }
    if (how.shape == shape::into && record.state <= state::empty) {
      idle_cursors_.push_back({index, member});
    } else if (record.state == state::null ||
               (record.state == state::empty && how.storage == storage::span)) {
      if (how.storage != storage::span || how.host.get(member).count != 0)
        changes_.point(how, member, nullptr);
    } else if (how.storage == storage::unique) {
      visit_unique(index, member);
    } else if (record.state != state::empty) {
      want(index);
      links_.push_back({index, member});
    }
  }

  /// The leader of what an owner holds. Nothing else may own it, or reach beyond it.
  std::uint32_t claim(std::uint32_t index) {
    const std::uint32_t leader = leaders_[index];
    if (!leaders_.is_whole(index)) {
      refuse(index, "what it owns is only part of " + arena_.path(leader),
             "give each owner memory of its own");
    }
    if (blocks_[leader].address != nullptr) {
      refuse(index,
             "it has the same target as " + arena_.path(leader) + ", and only one may own it",
             "swap owners, or clear the one that was copied");
    }
    return leader;
  }

  void visit_unique(std::uint32_t index, std::byte* member) {
    const block& record = arena_[index];
    const site& how = record.site();
    const bool is_empty = record.state == state::empty;
    const std::uint32_t leader = is_empty ? index : claim(index);
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(record.address) -
                                 reinterpret_cast<std::uintptr_t>(arena_.side.arena.data());
    for (const home& old : homes_.at(offset)) {
      const std::uint32_t ticket =
          tickets_.empty() ? block::none : tickets_[homes_.leader(old.host_record)];
      if (ticket == block::none || host_[old.host_record].site().storage != storage::unique ||
          old.type->identity != record.type().identity || old.capacity < record.capacity() ||
          !changes_.adopt(ticket, how)) {
        continue;
      }
      changes_.point(how, member, old.address);
      if (!is_empty) settle(leader, old.address, writes_all_ ? 0 : none_fresh);
      return;
    }
    if (is_empty) return;
    if (how.host.make == nullptr) refuse_to_make(index);
    std::byte* const made = changes_.make(how, record.capacity());
    changes_.point(how, member, made);
    settle(leader, made, 0);
  }

  void visit_nested(std::uint32_t index, std::byte* member, bool is_fresh) {
    const block& record = arena_[index];
    const site& how = record.site();
    std::byte* value = how.storage == storage::node ? load<std::byte*>(member) : member;
    if (how.storage == storage::choice) {
      const contents old = how.host.get(member);
      if (old.count != record.count || old.choice != how.choice) {
        if (how.host.prepare == nullptr) refuse_to_make(index);
        changes_.prepare(how, member, record.count);
        is_fresh = true;
      }
      value = static_cast<std::byte*>(const_cast<void*>(how.host.get(member).address));
    }
    blocks_[index].may_move = blocks_[leaders_[record.parent]].may_move;
    if (record.count != 0) settle(index, value, is_fresh ? 0 : none_fresh);
  }

  void visit_container(std::uint32_t index, std::byte* member, bool is_fresh) {
    const block& record = arena_[index];
    const site& how = record.site();
    const std::uint32_t leader = record.state == state::empty ? block::none : claim(index);
    const std::uint64_t old_count = how.host.get(member).count;
    if (old_count != record.count && how.host.prepare == nullptr) refuse_to_make(index);

    std::byte* elements = nullptr;
    if (how.keyed) {
      elements = open_map(index, member);
    } else {
      if (record.count > old_count) grow(index, member);
      elements = how.storage == storage::gathered
                     ? gather(how, member, std::max(old_count, record.count))
                     : static_cast<std::byte*>(const_cast<void*>(how.host.get(member).address));
      const bool has_bits = how.host.scatter != nullptr;
      if (record.count < old_count || has_bits) {
        changes_.finish(how, member, record.count, has_bits ? elements : nullptr);
      }
    }
    if (leader == block::none) return;
    blocks_[leader].is_container = true;
    blocks_[leader].may_move = blocks_[leaders_[record.parent]].may_move ||
                               (how.moves_to_shrink && record.count < old_count);
    settle(leader, elements != nullptr ? elements : member, is_fresh ? 0 : old_count);
  }

  void grow(std::uint32_t index, std::byte* member) {
    const block& record = arena_[index];
    const site& how = record.site();
    const contents old = how.host.get(member);
    // A copy constructor may give each copy arrays of its own, and free those that the arena
    // mirrors.
    if (std::unordered_set<const layout*> seen; how.copies_to_grow && old.count != 0 &&
                                                record.count > old.room &&
                                                has_raw_pointer(record.type(), seen)) {
      refuse(index, "growing it would copy elements that hold raw pointers",
             "reserve() its capacity on the host, or give them a noexcept move constructor");
    }
    changes_.prepare(how, member, record.count);
  }

  std::byte* open_map(std::uint32_t index, std::byte* member) {
    const block& record = arena_[index];
    const site& how = record.site();
    if (record.count == 0 && how.host.get(member).count == 0) return nullptr;
    if (!how.host.sorted(record.address, record.count)) {
      refuse(index, "its keys are repeated or out of order", "do not change keys in an arena");
    }
    const void* const* const nodes = changes_.prepare(how, member, record.count).nodes();
    if (nodes == nullptr) refuse_to_make(index);
    return reinterpret_cast<std::byte*>(const_cast<void**>(nodes));
  }

  std::byte* gather(const site& how, const std::byte* member, std::uint64_t count) {
    if (count == 0) return nullptr;
    std::byte* const out = host_.allocate(count * how.target->size[host_geometry]).data();
    how.host.gather(member, out, 1);
    return out;
  }

  void check_homes_are_apart() {
    std::erase_if(used_, [](const used_home& next) { return next.begin == next.end; });
    std::ranges::sort(used_, {}, &used_home::begin);
    const auto clash = std::ranges::adjacent_find(
        used_, [](const used_home& a, const used_home& b) { return b.begin < a.end; });
    if (clash == used_.end()) return;
    refuse(clash[1].record,
           "it overlaps " + arena_.path(clash[0].record) + " on the host, but not in the arena",
           "give each its own host memory");
  }

  bool is_in_used_home(const std::byte* address) const {
    const auto after =
        std::ranges::upper_bound(used_, address, std::less<const std::byte*>(), &used_home::begin);
    return after != used_.begin() && address < after[-1].end;
  }

  /// An object that a kernel has unlinked may live on, behind a raw or shared pointer that the
  /// caller holds. It keeps what it owns, unless another owner has taken that.
  void spare_the_unlinked() {
    enum class outlook : std::uint8_t { unknown, lives_on, other };
    std::vector<outlook> outlooks(tickets_.size());
    std::vector<std::uint32_t> chain;
    for (std::uint32_t i = 0; i != tickets_.size(); ++i) {
      if (tickets_[i] == block::none || changes_.is_adopted(tickets_[i])) continue;
      outlook found = outlook::other;
      for (std::uint32_t at = i; at >= host_.roots && !host_[at].has(block::region);) {
        if (outlooks[at] != outlook::unknown) {
          found = outlooks[at];
          break;
        }
        if (tickets_[at] != block::none && changes_.is_adopted(tickets_[at])) break;
        outlooks[chain.emplace_back(at)] = outlook::other;
        if (!homes_.is_mobile(host_[at].parent)) {
          if (!is_in_used_home(host_.slot_address(at))) found = outlook::lives_on;
          break;
        }
        at = homes_.leader(host_[at].parent);
      }
      for (; !chain.empty(); chain.pop_back()) outlooks[chain.back()] = found;
      if (found == outlook::lives_on) changes_.give_back(tickets_[i]);
    }
  }

  void translate(const pending_link& link) {
    const block& record = arena_[link.record];
    const site& how = record.site();
    const std::uint32_t leader = leaders_[link.record];
    const block& outer = arena_[leader];
    const destination& to = blocks_[leader];
    const array_of on_host = {&outer.type(), to.is_container
                                                 ? outer.count + (outer.site().terminated ? 1 : 0)
                                                 : memory_of(outer, arena_.side).count};
    const auto found =
        locate(on_host, {&record.type(), record.capacity()}, in_, record.address - outer.address);
    if (!found || outer.site().storage == storage::gathered) {
      refuse(link.record,
             "it leads to a part of " + arena_.path(leader) + " that has no address on the host",
             "point it at an element that is in use");
    }
    if (to.may_move) {
      refuse(link.record, "it leads into a container of your own that has shrunk, and so may move",
             "keep an index in place of the pointer, or keep the container's size");
    }
    std::byte* target = to.address + (*found)[host_geometry];
    if (how.shape == shape::into)
      target += reader(arena_).cursor(link.record) * record.type().size[host_geometry];

    const std::shared_ptr<void>* owner = nullptr;
    if (how.host.share != nullptr) {
      auto known = owners_.find(target);
      if (known == owners_.end()) known = owners_.find(to.address);
      if (known == owners_.end()) {
        refuse(link.record, "it leads to an object that no shared_ptr owns",
               "point it at one that is shared");
      }
      owner = &known->second;
    }
    changes_.point(how, link.member, target, record.count, owner);
  }

  /// The host keeps its pointer to an array that has become empty, so a cursor goes back to that.
  void rewind(const pending_link& link) {
    const block& record = arena_[link.record];
    const origin from = arena_.origin_of(link.record);
    const block& parent = arena_[from.parent];
    const frame element{parent.address + from.element * parent.type().size[in_], &parent.type(),
                        from.element, from.parent};
    reader rules(arena_);
    const position array = rules.array_of_cursor(element, *from.at);
    const void* start = nullptr;
    if (array.in != nullptr && array.in->record != frame::no_record) {
      const layout& type = *array.in->type;
      const std::uint32_t holder = array.in->record;
      const block& named = arena_[arena_[holder].link + array.in->index * type.slots.size() +
                                  (array.at - type.slots.data())];
      const bool stays_null =
          record.state == state::null && (named.address != nullptr || named.state != state::empty);
      if (!stays_null && blocks_[holder].address != nullptr) {
        start = array.at->site->host
                    .get(blocks_[holder].address + array.in->index * type.size[host_geometry] +
                         array.at->offset[host_geometry])
                    .address;
      }
    }
    if (start != nullptr || record.state == state::null) {
      changes_.point(record.site(), link.member, static_cast<std::byte*>(const_cast<void*>(start)));
    }
  }

  const table& arena_;
  table& host_;
  geometry in_ = arena_.side.geometry();
  leaders leaders_;
  homes homes_;
  bool writes_all_;
  std::vector<destination> blocks_;
  std::vector<visit> visits_;
  using candidate = std::pair<bool, std::uint32_t>;
  std::priority_queue<candidate, std::vector<candidate>, std::greater<>> wanted_;
  std::vector<pending_link> links_;
  std::vector<pending_link> idle_cursors_;  ///< `into` pointers that lead to no elements.
  std::vector<used_home> used_;
  std::vector<std::uint32_t> tickets_;  ///< By host record.
  std::unordered_map<const void*, std::shared_ptr<void>> owners_;
  std::unordered_set<const void*> shared_homes_;
  transaction changes_;  ///< Last, so that it is undone while `owners_` keeps new objects alive.
};

}  // namespace

void reshape(const table& arena, table& host, const std::vector<mirror>& mirrored,
             bool writes_all) {
  reshaper(arena, host, mirrored, writes_all).run();
}

}  // namespace ferry::detail
