#pragma once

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
  transaction() = default;
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  ~transaction();

  /// Takes the target from a unique_ptr, and deletes it at the commit unless it is adopted. Returns
  /// its ticket. Call it before any container has been prepared.
  std::size_t release(const site& how, std::byte* member);

  /// Whether the released target is still free, and can be owned through `how`. If so, takes it.
  bool adopt(std::size_t ticket, const site& how);

  bool is_adopted(std::size_t ticket) const { return released_[ticket].fate == fate::adopted; }

  /// Gives a released target back to its unique_ptr at the commit. That must not have moved.
  void give_back(std::size_t ticket) { released_[ticket].fate = fate::given_back; }

  /// A new target for a unique_ptr.
  std::byte* make(const site& how, std::uint64_t count);

  const change& prepare(const site& how, std::byte* member, std::uint64_t count);

  void copy(const transfer& elements) { copies_.push_back(elements); }

  /// `owner` must outlive the commit.
  void point(const site& how, std::byte* member, std::byte* target, std::uint64_t count = 0,
             const std::shared_ptr<void>* owner = nullptr) {
    links_.push_back({&how, member, target, count, owner});
  }

  /// Shrinks a container to `count`, and then gives it these bits if they are not null.
  void finish(const site& how, std::byte* member, std::uint64_t count, std::byte* bits = nullptr) {
    containers_.push_back({&how, member, {.address = bits, .count = count}, nullptr});
  }

  /// It can fail only before it has written anything.
  void commit(unsigned threads, geometry in);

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
  /// A container that has been prepared or, with no `change`, is to be finished.
  struct container_step {
    const site* how;
    std::byte* member;
    contents held;  ///< Before the change or, for `finish`, its count and bits.
    std::unique_ptr<detail::change> change;
  };

  static void set(const action& link);
  static void complete(const container_step& container);
  void undo(const container_step& container);

  std::vector<owned> released_;
  std::vector<owned> made_;
  std::vector<container_step> containers_;  ///< Outer ones first.
  std::vector<transfer> copies_;
  std::vector<action> links_;
  bool committed_ = false;
};

}  // namespace ferry::detail
