#include <ferry/walk/flow.h>

#include <algorithm>
#include <vector>

namespace ferry::detail {
namespace {

class flow_joiner {
 public:
  explicit flow_joiner(table& records) : table_(records) {}

  void join() {
    for (const alias& next : table_.aliases) offer(next.leader, table_[next.record].flags);
    for (std::uint32_t i = 0; i != table_.size(); ++i) {
      if (table_[i].state == state::duplicate) offer(i, table_[i].flags);
    }
    if (!changed_.empty()) std::ranges::sort(table_.aliases, {}, &alias::record);
    while (!changed_.empty()) {
      const std::uint32_t index = changed_.back();
      changed_.pop_back();
      spread(index);
    }
  }

 private:
  void offer(std::uint32_t index, std::uint8_t flags) {
    index = table_.original(index);
    block& record = table_[index];
    if (record.state == state::pooled) {
      record.flags |= flags & block::flow;
      return offer(record.link, flags);
    }
    if (!record.walked() || record.has(flags & block::flow)) return;
    record.flags |= flags & block::flow;
    changed_.push_back(index);
  }

  void spread(std::uint32_t index) {
    const block& record = table_[index];
    if (record.state == state::alias) {
      offer(std::ranges::lower_bound(table_.aliases, index, {}, &alias::record)->leader,
            record.flags);
    } else if (record.state == state::nested) {
      offer(record.parent, record.flags);
    }
    std::uint32_t child = record.link;
    const std::vector<slot>& slots = record.type().slots;
    for (std::uint64_t i = 0; i != (slots.empty() ? 0 : record.count); ++i) {
      for (const slot& member : slots) {
        offer(child, flow_below(record.flags, member, table_[child].site()));
        ++child;
      }
    }
  }

  table& table_;
  std::vector<std::uint32_t> changed_;
};

}  // namespace

void join_flows(table& records) { flow_joiner(records).join(); }

}  // namespace ferry::detail
