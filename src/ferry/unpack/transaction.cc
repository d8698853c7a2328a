#include <ferry/base/parallel.h>
#include <ferry/unpack/transaction.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace ferry::detail {
namespace {

constexpr std::size_t grain = 1024;
constexpr std::size_t ahead = 24;

}  // namespace

transaction::~transaction() {
  if (committed_) return;
  for (std::size_t i = containers_.size(); i != 0; --i) undo(containers_[i - 1]);
  for (const owned& next : made_) next.how->host.destroy(next.target);
  for (const owned& next : released_) next.how->host.set(next.member, next.target, 0, nullptr);
}

/// A user's container may not get its old buffer back. The unique_ptrs in it are then elsewhere.
void transaction::undo(const container_step& container) {
  if (container.finishes) return;
  if (container.change == nullptr)
    return container.how->host.resize(container.member, container.count);
  change_ptr(container.change)->undo();
  if (container.how->storage != storage::sequence) return;
  const auto then = reinterpret_cast<std::uintptr_t>(container.address);
  const auto now =
      reinterpret_cast<std::uintptr_t>(container.how->host.get(container.member).address);
  const std::uint64_t bytes = container.count * container.how->target->size[host_geometry];
  if (now == then || bytes == 0) return;
  for (owned& next : released_) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(next.member) - then;
    if (offset < bytes && !std::exchange(next.has_moved, true))
      next.member = reinterpret_cast<std::byte*>(now + offset);
  }
}

std::size_t transaction::release(const site& how, std::byte* member) {
  released_.push_back({&how, member, const_cast<void*>(how.host.get(member).address)});
  how.host.set(member, nullptr, 0, nullptr);
  return released_.size() - 1;
}

bool transaction::adopt(std::size_t ticket, const site& how) {
  owned& old = released_[ticket];
  const auto uses_delete = [](const site& s) {
    return s.shape == shape::one && s.host.make != nullptr;
  };
  if (old.how->host.destroy != how.host.destroy && !(uses_delete(*old.how) && uses_delete(how)))
    return false;
  fate expected = fate::deleted;
  return std::atomic_ref(old.fate).compare_exchange_strong(expected, fate::adopted);
}

std::byte* transaction::make(const site& how, std::uint64_t count) {
  made_.reserve(made_.size() + 1);
  void* const target = how.host.make(count);
  made_.push_back({&how, nullptr, target});
  return static_cast<std::byte*>(target);
}

change& transaction::prepare(const site& how, std::byte* member, const contents& old,
                             std::uint64_t count) {
  containers_.reserve(containers_.size() + 1);
  change* const prepared = how.host.prepare(member, count, memory).release();
  containers_.push_back({&how, member, old.address, old.count, prepared});
  return *prepared;
}

void transaction::grow(const site& how, std::byte* member, const contents& old,
                       std::uint64_t count) {
  if (count > old.room) {
    prepare(how, member, old, count);
    return;
  }
  containers_.push_back({&how, member, old.address, old.count});
  how.host.resize(member, count);
}

void transaction::set(const action& link) {
  const site& how = *link.how;
  if (how.storage == storage::unique) {
    // A constructor may have given a new object a target of its own.
    const contents old = how.host.get(link.member);
    how.host.set(link.member, link.target, link.count, nullptr);
    if (old.address != nullptr && old.unlisted == nullptr) {
      (&how - how.choice)[old.choice].host.destroy(const_cast<void*>(old.address));
    }
  } else if (how.host.share == nullptr || how.host.get(link.member).address != link.target) {
    how.host.set(link.member, link.target, link.count,
                 link.owner != nullptr ? *link.owner : nullptr);
  }
}

void transaction::complete(const container_step& container) {
  if (container.change != nullptr) return change_ptr(container.change)->commit();
  if (!container.finishes) return;
  const host_operations& host = container.how->host;
  if (host.resize != nullptr) host.resize(container.member, container.count);
  if (container.address != nullptr) host.scatter(container.member, container.address);
}

/// Inner ones go first, since an outer one may move or destroy them.
void transaction::complete_containers(unsigned threads) {
  std::size_t end = containers_.size();
  const auto complete_down_to = [&](std::size_t first) {
    while (end != first) complete(containers_[--end]);
  };
  for (; !waves_.empty(); waves_.pop_back()) {
    const steps wave = waves_.back();
    complete_down_to(wave.last);
    run_ranges(threads, wave.last - wave.first, grain / 8,
               [&](std::size_t first, std::size_t last) {
                 while (last != first) complete(containers_[wave.first + --last]);
               });
    end = wave.first;
  }
  complete_down_to(0);
}

void transaction::commit(unsigned threads, unsigned host_threads, const side& arena) {
  const std::uint64_t bytes = arena.arena.size();
  const sweeper shares(threads, copies_.size(), bytes, [this](std::uint32_t i) {
    return copy_weight(*copies_[i].type, copies_[i].count);
  });
  committed_ = true;

  shares.run([&](auto each) {
    copier mine(arena.geometry(), bytes >= streaming_threshold);
    each([&](const piece& work) { mine.add(copies_[work.record], work.first, work.last); });
    mine.finish();
  });
  for (const owned& next : released_) {
    if (next.fate == fate::given_back) next.how->host.set(next.member, next.target, 0, nullptr);
  }
  run_ranges(host_threads, links_.size(), grain, [this](std::size_t first, std::size_t last) {
    for (; first != last; ++first) {
      prefetch_at<true>(links_[std::min(first + ahead, last - 1)].member, 0);
      set(links_[first]);
    }
  });
  complete_containers(host_threads);
  for (const owned& next : released_) {
    if (next.fate == fate::deleted) next.how->host.destroy(next.target);
  }
}

}  // namespace ferry::detail
