#pragma once

#include <ferry/unpack/homes.h>
#include <ferry/unpack/leaders.h>
#include <ferry/unpack/transaction.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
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
  reshaper(const table& arena, table& host, const std::vector<mirror>& mirrored, bool writes_all)
      : arena_(arena),
        host_(host),
        leaders_(arena),
        homes_(mirrored, host, writes_all),
        writes_all_(writes_all),
        blocks_(arena.size()) {}

  void run();

 private:
  static constexpr std::uint64_t none_fresh = ~std::uint64_t{0};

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
    bool is_fresh = false;
  };

  struct used_home {
    std::byte* begin;
    std::byte* end;
    std::uint32_t record;
  };

  // reshape.cc: the destination of each block.
  [[noreturn]] void refuse(std::uint32_t record, const std::string& cause,
                           const char* remedy) const;
  void note_owners();
  void take_host_ownership();
  void settle_roots();
  void settle_all();
  void want(std::uint32_t record);
  void settle(std::uint32_t leader, std::byte* address, std::uint64_t first_fresh);
  bool has_same_values(const block& record, const std::byte* home) const;
  void settle_at_home(std::uint32_t leader, std::byte* address);
  void settle_borrowed(std::uint32_t leader);
  [[noreturn]] void refuse_homeless(std::uint32_t leader) const;
  [[noreturn]] void refuse_to_make(std::uint32_t record) const;

  // reshape_slots.cc: what each kind of slot needs of the host.
  void visit_slots(visit next);
  void visit_slot(std::uint32_t index, std::byte* member, bool is_fresh);
  std::uint32_t claim(std::uint32_t index);
  void visit_unique(std::uint32_t index, std::byte* member);
  void visit_nested(std::uint32_t index, std::byte* member, bool is_fresh);
  void visit_container(std::uint32_t index, std::byte* member, bool is_fresh);
  void grow(std::uint32_t index, std::byte* member);
  std::byte* open_map(std::uint32_t index, std::byte* member);
  std::byte* gather(const site& how, const std::byte* member, std::uint64_t count);

  // reshape_links.cc: pointers, once every destination is known.
  void check_homes_are_apart();
  bool is_in_used_home(const std::byte* address) const;
  void spare_the_unlinked();
  void translate(const pending_link& link);
  void check_count_follows(const pending_link& link, const std::byte* target) const;
  void rewind(const pending_link& link);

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

}  // namespace ferry::detail
