// Other rules than a count beside its pointer.

#include "bench/workloads/rules.h"

#include <algorithm>

#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// Compressed rows, on one thread. It aligns nothing, and tells no null array from an empty one.
template <class Form>
class hand_form {
 public:
  explicit hand_form(form_workload<Form>& data) : form_(data.root) {}

  std::size_t flatten(mirror out) const {
    auto* start = out.at<std::uint32_t>();
    item* const all = items_in(out);
    std::uint32_t used = *start++ = 0;
    Form::each(form_, [&](auto items) {
      std::copy(items.begin(), items.end(), all + used);
      *start++ = used += items.size();
    });
    return reinterpret_cast<std::byte*>(all + used) - out.host;
  }

  void read_back(mirror in) const {
    const item* from = items_in(in);
    Form::each(form_, [&](auto items) {
      std::copy_n(from, items.size(), items.begin());
      from += items.size();
    });
  }

  std::uint64_t digest(mirror in) const {
    checksum sum;
    const auto* start = in.at<std::uint32_t>();
    for (std::size_t i = 0; i < form_.rows.size(); ++i)
      sum.add(items_in(in) + start[i], start[i + 1] - start[i]);
    return sum.value();
  }

 private:
  item* items_in(mirror buffer) const {
    return buffer.at<item>((form_.rows.size() + 1) * sizeof(std::uint32_t));
  }

  Form& form_;
};

template <class Form>
void add_form(group& group, const char* name, int least = 1, int most = 8) {
  add_round_trip<hand_form<Form>>(
      group.workload(name, [=] { return form_workload<Form>(250'000, least, most); }));
}

const registration rules("rules", "250,000 short arrays or values", [](group& group) {
  add_form<Points>(group, "parent", 3, 3);
  add_form<Jagged>(group, "by-index");
  add_form<Rows<Aligned>>(group, "align");
  add_form<Rows<Nullable>>(group, "or_null");
  add_form<Rows<Bounded>>(group, "into");
  add_form<Rows<Maybe>>(group, "optional");
});

}  // namespace
}  // namespace bench
