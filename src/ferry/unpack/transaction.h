#pragma once

#include <ferry/base/memory.h>
#include <ferry/layout/site.h>
#include <ferry/unpack/copy_out.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace ferry::detail {

/// Changes to host objects that take effect together. What must happen early, such as growing a
/// container, is undone if the transaction ends without `commit`. The rest waits for it.
class transaction {
 public:
  /// `kept` must outlive it, and any that takes over its changes.
  explicit transaction(slabs& kept) : memory(kept) {}
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  ~transaction();

  /// Takes the target from a unique_ptr, and deletes it at the commit unless it is adopted. Returns
  /// its ticket. Call it before any container has been prepared.
  std::size_t release(const site& how, std::byte* member);

  /// Whether the released target is still free, and can be owned through `how`. If so, takes it.
  /// Safe from many threads.
  bool adopt(std::size_t ticket, const site& how);

  bool is_adopted(std::size_t ticket) const { return released_[ticket].fate == fate::adopted; }

  /// Gives a released target back to its unique_ptr at the commit. That must not have moved.
  void give_back(std::size_t ticket) { released_[ticket].fate = fate::given_back; }

  /// A new target for a unique_ptr.
  std::byte* make(const site& how, std::uint64_t count);

  /// `old` is what the member holds now.
  change& prepare(const site& how, std::byte* member, const contents& old, std::uint64_t count);

  /// The same for a sequence that is to be longer.
  void grow(const site& how, std::byte* member, const contents& old, std::uint64_t count);

  void copy(const transfer& elements) { copies_.push_back(elements); }

  /// `owner` must outlive the commit.
  void point(const site& how, std::byte* member, std::byte* target, std::uint64_t count = 0,
             const std::shared_ptr<void>* owner = nullptr) {
    links_.push_back({&how, member, target, count, owner});
  }

  /// Shrinks a container to `count`, and then gives it these values if they are not null.
  void finish(const site& how, std::byte* member, std::uint64_t count,
              std::byte* values = nullptr) {
    containers_.push_back({&how, member, values, count, nullptr, true});
  }

  static constexpr std::size_t lists = 4;

  /// Calls `visit` with the same list of each transaction, for every list that threads add to. A
  /// change may move from one transaction's list to another's.
  template <class Visit, class... Transactions>
  static void each_list(Visit& visit, Transactions&... all) {
    visit(all.made_...);
    visit(all.containers_...);
    visit(all.copies_...);
    visit(all.links_...);
  }

  /// Of the containers that are listed between these calls, none holds another.
  void start_wave() { waves_.push_back({containers_.size(), containers_.size()}); }
  void end_wave() noexcept { waves_.back().last = containers_.size(); }

  /// It can fail only before it has written anything. Up to `host_threads` call the host's types.
  void commit(unsigned threads, unsigned host_threads, const side& arena);

  slab_cutter memory;

 private:
  struct action {
    const site* how;
    std::byte* member;
    std::byte* target;
    std::uint64_t count;
    const std::shared_ptr<void>* owner;
  };
  enum class fate : std::uint8_t { deleted, adopted, given_back };
  struct owned {
    const site* how;
    std::byte* member;
    void* target;
    transaction::fate fate = fate::deleted;
    bool has_moved = false;
  };
  /// A container that has grown or been prepared, or else is to be finished.
  struct container_step {
    const site* how;
    std::byte* member;
    const void* address;  ///< Of its elements before the change or, for `finish`, of its values.
    std::uint64_t count;  ///< Likewise.
    detail::change* change = nullptr;  ///< Owned.
    bool finishes = false;
  };
  struct steps {
    std::size_t first;
    std::size_t last;
  };

  static void set(const action& link);
  static void complete(const container_step& container);
  void complete_containers(unsigned threads);
  void undo(const container_step& container);

  raw_vector<owned> released_;
  raw_vector<owned> made_;
  raw_vector<container_step> containers_;  ///< Outer ones first.
  std::vector<steps> waves_;
  raw_vector<transfer> copies_;
  raw_vector<action> links_;
  bool committed_ = false;
};

}  // namespace ferry::detail
