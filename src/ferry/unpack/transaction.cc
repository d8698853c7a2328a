#include <ferry/unpack/transaction.h>
#include <ferry/walk/sweep.h>

#include <utility>

namespace ferry::detail {

transaction::~transaction() {
  if (committed_) return;
  for (; !containers_.empty(); containers_.pop_back()) undo(containers_.back());
  for (const owned& next : made_) {
    if (next.target != nullptr) next.how->host.destroy(next.target);
  }
  for (const owned& next : released_) next.how->host.set(next.member, next.target, 0, nullptr);
}

/// A user's container may not get its old buffer back. The unique_ptrs in it are then elsewhere.
void transaction::undo(const container_step& container) {
  if (!container.change) return;
  container.change->undo();
  if (container.how->storage != storage::sequence) return;
  const auto then = reinterpret_cast<std::uintptr_t>(container.held.address);
  const auto now =
      reinterpret_cast<std::uintptr_t>(container.how->host.get(container.member).address);
  const std::uint64_t bytes = container.held.count * container.how->target->size[host_geometry];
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
  if (old.fate != fate::deleted ||
      (old.how->host.destroy != how.host.destroy && !(uses_delete(*old.how) && uses_delete(how)))) {
    return false;
  }
  old.fate = fate::adopted;
  return true;
}

std::byte* transaction::make(const site& how, std::uint64_t count) {
  owned& entry = made_.emplace_back(owned{&how, nullptr, nullptr});
  return static_cast<std::byte*>(entry.target = how.host.make(count));
}

const change& transaction::prepare(const site& how, std::byte* member, std::uint64_t count) {
  container_step& entry =
      containers_.emplace_back(container_step{&how, member, how.host.get(member), nullptr});
  return *(entry.change = how.host.prepare(member, count));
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
  if (container.change) return container.change->commit();
  const host_operations& host = container.how->host;
  if (host.resize != nullptr) host.resize(container.member, container.held.count);
  if (container.held.address != nullptr)
    host.scatter(container.member, static_cast<const bool*>(container.held.address));
}

void transaction::commit(unsigned threads, geometry in) {
  std::uint64_t bytes = 0;
  for (const transfer& next : copies_) bytes += next.count * next.type->size[in];
  const sweeper shares(threads, copies_.size(), bytes, [this](std::uint32_t i) {
    return copy_weight(*copies_[i].type, copies_[i].count);
  });
  committed_ = true;

  shares.run([&](auto each) {
    copier mine(in, bytes >= streaming_threshold);
    each([&](const piece& work) { mine.add(copies_[work.record], work.first, work.last); });
    mine.finish();
  });
  for (const owned& next : released_) {
    if (next.fate == fate::given_back) next.how->host.set(next.member, next.target, 0, nullptr);
  }
  for (const action& link : links_) set(link);
  for (; !containers_.empty(); containers_.pop_back()) complete(containers_.back());
  for (const owned& next : released_) {
    if (next.fate == fate::deleted) next.how->host.destroy(next.target);
  }
}

}  // namespace ferry::detail
