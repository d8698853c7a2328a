#pragma once

#include <ferry/base/function_ref.h>
#include <ferry/base/memory.h>
#include <ferry/unpack/homes.h>
#include <ferry/unpack/leaders.h>
#include <ferry/unpack/node_homes.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/transaction.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace ferry::detail {

/// Each block of the arena is given a destination, from the roots down. What a container owns goes
/// where the container is. What a pointer leads to goes back to its home or, for a smart pointer
/// with none, into a new object. Pointers are translated last, when every destination is known.
class reshaper {
 public:
  explicit reshaper(const reshaping& job);

  void run();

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

  /// How much of a host object is written, and when.
  enum class age : std::uint8_t {
    old,        ///< Only what comes back.
    rewritten,  ///< Every member.
    made,       ///< Likewise, and an error destroys it, so changes to it need no undoing.
  };

  /// The first `kept` elements of a block have one age, and the rest were made.
  struct ages {
    age at(std::uint64_t element) const { return element < kept ? of_kept : age::made; }

    age of_kept;
    std::uint64_t kept = ~std::uint64_t{0};
  };

  /// A block whose slots are still to be visited.
  struct visit {
    std::uint32_t record;
    std::uint64_t end;  ///< Its count and, once its level has begun, those of the blocks before it.
    ages elements;
  };

  struct host_slot {
    std::byte* member;
    std::uint32_t record;
    age holder;
  };

  struct used_home {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uint32_t record;
  };

  /// What some work leaves to be done. Each task has its own, and they are joined in order.
  struct agenda {
    explicit agenda(slabs& memory) : changes(memory) {}

    static constexpr std::size_t lists = 6 + transaction::lists;

    /// Calls `visit` with the same list of each agenda, for every list.
    template <class Visit, class... Agendas>
    static void each_list(Visit visit, Agendas&... all) {
      visit(all.visits...);
      visit(all.wanted...);
      visit(all.rivals...);
      visit(all.links...);
      visit(all.idle_cursors...);
      visit(all.used...);
      transaction::each_list(visit, all.changes...);
    }

    raw_vector<visit> visits;
    raw_vector<std::uint32_t> wanted;
    raw_vector<host_slot> rivals;  ///< Owners of a block that another record leads.
    raw_vector<host_slot> links;
    raw_vector<host_slot> idle_cursors;  ///< `into` pointers that lead to no elements.
    raw_vector<used_home> used;
    transaction changes;
  };

  using list_sizes = std::array<std::size_t, agenda::lists>;

  struct alignas(128) task : agenda {
    using agenda::agenda;

    list_sizes starts = {};  ///< Of its part of each joined list.
  };

  // reshape.cc: the order of the work, and its threads.
  [[noreturn]] void refuse(std::uint32_t record, const std::string& cause,
                           const char* remedy) const;
  void share(unsigned threads, std::size_t count,
             function_ref<void(agenda&, std::size_t, std::size_t)> work);
  void join_tasks();
  void note_owners();
  void take_host_ownership();
  void settle_all();
  void visit_all();
  void visit_level();

  // reshape_blocks.cc: the destination of each block.
  bool is_unsettled(std::uint32_t record) const {
    return blocks_[record].address == nullptr && arena_[record].state == state::placed &&
           arena_[record].comes_back();
  }
  void settle_seeds();
  void settle_roots();
  void settle_unowned();
  void settle(agenda& next, std::uint32_t leader, std::byte* address, ages elements);
  bool has_same_values(const block& record, const std::byte* home) const;
  void settle_at_home(agenda& next, std::uint32_t leader, std::byte* address);
  void settle_borrowed(agenda& next, std::uint32_t leader);
  [[noreturn]] void refuse_homeless(std::uint32_t leader) const;
  [[noreturn]] void refuse_to_make(std::uint32_t record) const;

  // reshape_slots.cc: what each kind of slot needs of the host.
  void visit_slots(agenda& next, const visit& holder, std::uint64_t first, std::uint64_t last);
  void visit_slot(agenda& next, host_slot at);
  void visit_owner(agenda& next, host_slot at);
  void want(agenda& next, std::uint32_t record) const;
  std::uint32_t claim(std::uint32_t index) const;
  void visit_unique(agenda& next, host_slot at);
  void visit_nested(agenda& next, host_slot at);
  void visit_container(agenda& next, host_slot at);
  std::byte* resize(agenda& next, host_slot at, const contents& old);
  void check_growth(std::uint32_t index, const contents& old) const;
  std::byte* open_map(agenda& next, host_slot at, std::uint64_t old_count) const;
  static std::byte* gather(agenda& next, const site& how, const std::byte* member,
                           std::uint64_t count);

  // reshape_links.cc: pointers, once every destination is known.
  void sort_used_homes();
  void check_homes_are_apart();
  bool is_in_used_home(const std::byte* address);
  void spare_the_unlinked();
  void translate(agenda& next, const host_slot& link) const;
  const std::shared_ptr<void>& owner_of(std::uint32_t link, const std::byte* target) const;
  void check_count_follows(const host_slot& link, const std::byte* target) const;
  void rewind(const host_slot& link);

  const table& arena_;
  std::span<const root> roots_;
  const table& host_;
  bool writes_all_;
  bool shares_no_state_;  ///< No object that may be made or resized does.
  geometry in_ = arena_.side.geometry();
  leaders leaders_;
  homes homes_;
  unsigned host_threads_;  ///< For work that changes host objects.
  std::optional<node_homes> nodes_;
  raw_vector<destination> blocks_;
  raw_vector<visit> level_;
  using candidate = std::pair<bool, std::uint32_t>;
  std::priority_queue<candidate, std::vector<candidate>, std::greater<>> wanted_;
  std::vector<std::uint32_t> tickets_;  ///< By host record.
  std::unordered_map<const void*, std::shared_ptr<void>> owners_;
  std::vector<std::shared_ptr<void>> new_owners_;  ///< By leader, if any has a sharer.
  std::unordered_set<const void*> shared_homes_;
  bool are_used_sorted_ = false;
  slabs memory_;

  // Last, so that changes are undone, the newest first, while their objects have owners.
  agenda all_{memory_};
  std::vector<task> tasks_;
};

}  // namespace ferry::detail
