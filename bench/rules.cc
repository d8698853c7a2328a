// Other rules than a count beside its pointer.

#include "bench/workloads/rules.h"

#include "bench/baselines/containers_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// Hand aligns nothing, and tells no null array from an empty one.
template <class Form>
void add_form(group& group, const char* name, int least = 1, int most = 8) {
  add_round_trip<hand_rows<form_workload<Form>>>(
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
