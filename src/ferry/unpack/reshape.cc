#include <ferry/base/copy.h>
#include <ferry/base/flag.h>
#include <ferry/base/parallel.h>
#include <ferry/format/error.h>
#include <ferry/unpack/reshape.h>
#include <ferry/unpack/reshaper.h>
#include <ferry/walk/partition.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {

reshaper::reshaper(const reshaping& job)
    : arena_(job.arena),
      roots_(job.roots),
      host_(job.host),
      writes_all_(job.writes_all),
      shares_no_state_(std::ranges::all_of(roots_, &root_type::resizes_on_threads, &root::type)),
      leaders_(arena_),
      homes_(job.mirrored, host_, writes_all_),
      host_threads_(shares_no_state_ && !homes_.may_overlap() ? arena_.threads : 1) {
  if (arena_.nodes) nodes_.emplace(job, homes_);
}

void reshaper::run() {
  note_owners();
  take_host_ownership();
  if (nodes_) settle_seeds();
  settle_roots();
  settle_unowned();
  settle_all();
  check_homes_are_apart();
  share(arena_.threads, all_.links.size(), [&](agenda& next, std::size_t first, std::size_t last) {
    for (; first != last; ++first) translate(next, all_.links[first]);
  });
  for (const host_slot& link : all_.idle_cursors) rewind(link);
  spare_the_unlinked();
  all_.changes.commit(arena_.threads, shares_no_state_ ? arena_.threads : 1, arena_.side);
  if (nodes_) nodes_->commit();
}

void reshaper::refuse(std::uint32_t record, const std::string& cause, const char* remedy) const {
  throw error(arena_.path(record), cause, remedy);
}

/// Calls `work(agenda, first, last)` on ranges that cover [0, count). Whatever the threads, what
/// they leave to be done ends up in `all_`, in the same order. It goes in rounds, so that the
/// tasks' own lists stay short.
void reshaper::share(unsigned threads, std::size_t count,
                     function_ref<void(agenda&, std::size_t, std::size_t)> work) {
  constexpr std::size_t per_task = 1024;
  if (!is_worth_threads(threads, count, !tasks_.empty())) threads = 1;
  if (threads > 1 && tasks_.empty()) {
    const std::vector for_each_task(threads, std::ref(memory_));
    tasks_ = std::vector<task>(for_each_task.begin(), for_each_task.end());
  }
  for (std::size_t first = 0; first != count;) {
    const std::size_t length = std::min(count - first, threads * per_task);
    if (threads == 1) {
      work(all_, first, first + length);
    } else {
      run_tasks(threads, threads, [&](std::size_t t) {
        work(tasks_[t], first + length * t / threads, first + length * (t + 1) / threads);
      });
      join_tasks();
    }
    first += length;
    // A list seldom outgrows the records, and growing in steps is slow.
    const auto make_room = [this](auto& list) {
      if (list.size() >= per_task / 2) list.reserve(arena_.size());
    };
    if (length >= per_task / 2) agenda::each_list(make_room, all_);
  }
}

/// All the room comes first, since a change must be in exactly one list to be undone once.
void reshaper::join_tasks() {
  list_sizes sizes = {};
  const auto add_sizes = [&](const agenda& next) {
    agenda::each_list([size = sizes.begin()](auto& list) mutable { *size++ += list.size(); }, next);
  };
  add_sizes(all_);
  for (task& next : tasks_) {
    next.starts = sizes;
    add_sizes(next);
  }
  agenda::each_list([size = sizes.begin()](auto& list) mutable { list.reserve(*size++); }, all_);
  all_.changes.start_wave();
  agenda::each_list([size = sizes.begin()](auto& list) mutable { list.resize(*size++); }, all_);
  all_.changes.end_wave();
  const auto move_lists = [this](std::size_t t) {
    agenda::each_list(
        [start = tasks_[t].starts.begin()](auto& joined, auto& part) mutable {
          std::ranges::copy(part, joined.begin() + *start++);
          part.resize(0);
        },
        all_, tasks_[t]);
  };
  run_tasks(sizes != tasks_[0].starts ? tasks_.size() : 1, tasks_.size(), move_lists);
}

void reshaper::note_owners() {
  std::atomic<bool> has_sharers = false;
  std::atomic<bool> has_followers = false;
  const auto note = [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const site& how = arena_[i].site();
    destination& leader = blocks_[leaders_[i]];
    if (!how.borrows()) leader.has_owner = true;
    if (how.host.share == nullptr || !leaders_.is_whole(i)) return;
    leader.sharer = i;
    raise_flag(has_sharers);
  };
  const auto may_own = [this](std::uint32_t i) {
    return i >= arena_.roots && has_target(arena_[i]) && arena_[i].state != state::pooled;
  };
  blocks_.resize(arena_.size());
  run_ranges(arena_.threads, arena_.size(), 2 * wide, [&](std::size_t first, std::size_t last) {
    for (std::uint32_t i = first; i != last; ++i) {
      blocks_[i] = {};
      if (may_own(i)) leaders_.leads(i) ? note(i) : raise_flag(has_followers);
    }
  });
  for (std::uint32_t i = 0; has_followers && i != arena_.size(); ++i) {
    if (may_own(i) && !leaders_.leads(i)) note(i);
  }
  if (has_sharers) new_owners_.resize(arena_.size());
}

/// Keeps every shared object alive, and frees every unique one from its owner.
void reshaper::take_host_ownership() {
  const auto owners = list_from<std::uint32_t>(
      host_, {host_.roots, host_.size()}, has_target, [this](std::uint32_t i, auto& found) {
        const site& how = host_[i].site();
        if (how.host.share != nullptr || how.storage == storage::unique) found.push_back(i);
      });
  for (const std::uint32_t i : owners) {
    const block& record = host_[i];
    const site& how = record.site();
    auto* const member = const_cast<std::byte*>(host_.slot_address(i));
    if (how.host.share != nullptr && !owners_.contains(record.address)) {
      owners_.emplace(record.address, how.host.share(member));
    }
    if (how.storage != storage::unique || how.host.get(member).address == nullptr) continue;
    const origin from = host_.origin_of(i);
    if (!writes_all_ && !is_written(host_[from.parent], *from.at)) continue;
    tickets_.resize(host_.size(), block::none);
    const std::size_t ticket = tickets_[homes_.leader(i)] = all_.changes.release(how, member);
    if (is_in_graph(host_, i)) all_.changes.adopt(ticket, how);  // `nodes_` keeps or deletes it.
  }
}

void reshaper::settle_all() {
  visit_all();
  for (const std::uint32_t unreached : list_placed(
           arena_, {0, arena_.size()}, [this](std::uint32_t i) { return is_unsettled(i); })) {
    if (!is_unsettled(unreached)) continue;
    want(all_, unreached);
    visit_all();
  }
}

/// Owners go first, so that a pointer to what they own finds it settled.
void reshaper::visit_all() {
  while (true) {
    for (const std::uint32_t leader : all_.wanted) {
      destination& to = blocks_[leader];
      if (to.address == nullptr && !std::exchange(to.is_wanted, true))
        wanted_.emplace(to.has_owner, leader);
    }
    all_.wanted.resize(0);
    if (!all_.visits.empty()) {
      visit_level();
    } else if (!wanted_.empty()) {
      const std::uint32_t leader = wanted_.top().second;
      wanted_.pop();
      if (blocks_[leader].address == nullptr) settle_borrowed(all_, leader);
    } else {
      return;
    }
  }
}

/// Visits the slots of all the blocks that are waiting. None of them holds another.
void reshaper::visit_level() {
  constexpr std::ptrdiff_t ahead = 12;
  std::swap(level_, all_.visits);
  all_.visits.resize(0);
  std::uint64_t elements = 0;
  for (visit& holder : level_) holder.end = elements += holder.end;
  share(host_threads_, elements, [this](agenda& next, std::size_t first, std::size_t last) {
    const visit* holder = std::ranges::upper_bound(level_, first, {}, &visit::end);
    for (; first < last; first = holder++->end) {
      if (level_.end() - holder > ahead)
        prefetch_at<true>(blocks_[holder[ahead].record].address, 0);
      const std::uint64_t start = holder->end - arena_[holder->record].count;
      visit_slots(next, *holder, first - start, std::min<std::uint64_t>(last, holder->end) - start);
    }
  });
  for (const host_slot& rival : all_.rivals) visit_owner(all_, rival);
  all_.rivals.resize(0);
}

void reshape(const reshaping& job) { reshaper(job).run(); }

}  // namespace ferry::detail
