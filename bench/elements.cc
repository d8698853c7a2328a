// Short vectors that kernels append to, or whose elements have padding or bools. The arena is on
// the host, so no row includes a copy.

#include <ferry/ferry.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "bench/harness/group.h"

namespace bench {
namespace {

constexpr std::size_t longest = 8;

struct Hit {
  std::uint32_t value;
  double time = 1;

  bool operator==(const Hit&) const = default;
};

struct Flagged {
  std::uint32_t value;
  bool is_live = true;

  bool operator==(const Flagged&) const = default;
};

template <class T>
struct Fixed {
  static constexpr std::size_t capacity = 0;
  std::vector<T> items;
};
FERRY_DESCRIBE_TEMPLATE((class T), (Fixed<T>), items);

struct Growable {
  static constexpr std::size_t capacity = 2 * longest;
  std::vector<std::uint32_t> items;
};
FERRY_DESCRIBE(Growable, (items, ferry::capacity(Growable::capacity)));

/// Gives rows, on the host or in an arena, new values and, if they can have them, new lengths.
template <class Row>
void refill(auto& rows, std::mt19937& random, bool is_new) {
  for (auto& row : rows) {
    if (is_new || Row::capacity != 0) row.items.resize(1 + random() % longest);
    for (auto& item : row.items) item = {static_cast<std::uint32_t>(random())};
  }
}

bool are_equal(const auto& rows, const auto& others) {
  return std::ranges::equal(rows, others, [](const auto& row, const auto& other) {
    return std::ranges::equal(row.items, other.items);
  });
}

/// Compressed rows, with room for each one's capacity, in buffers that it keeps.
template <class Row>
void pack_by_hand(meter& meter, const std::vector<Row>& rows) {
  using vector = decltype(Row::items);
  struct stored {
    std::span<typename vector::value_type> items;
  };
  std::vector<stored> flat(rows.size());
  vector items(rows.size() * std::max(longest, Row::capacity));
  meter.time([&] {
    auto* next = items.data();
    for (std::size_t i = 0; i != rows.size(); ++i) {
      flat[i].items = {next, std::ranges::copy(rows[i].items, next).out};
      next += std::max(rows[i].items.size(), Row::capacity);
    }
  });
  meter.expect(are_equal(rows, flat));
}

template <class Row>
void add_ways(group& group, const char* name) {
  using rows = std::vector<Row>;
  const auto column = group.workload(name, [] {
    std::mt19937 random;
    rows all(250'000);
    refill<Row>(all, random, true);
    return all;
  });
  const auto pack = [](unsigned threads) {
    return [threads](meter& meter, rows& all) {
      std::optional<ferry::arena<rows>> arena;
      meter.time([&] { arena = ferry::pack(all, ferry::options{.threads = threads}); },
                 [&] { arena.reset(); });
      meter.expect(arena && are_equal(all, *arena->root()));
    };
  };
  const auto unpack = [](unsigned threads, auto read) {
    return [threads, read](meter& meter, rows& all) {
      std::mt19937 random;
      for (Row& row : all) row.items.reserve(longest);
      auto arena = ferry::pack(all, ferry::options{.threads = threads});
      meter.time([&] { read(arena, all); }, [&] { refill<Row>(*arena.root(), random, false); });
      meter.expect(are_equal(all, *arena.root()));
    };
  };
  const auto by_hand = [](auto& arena, rows& all) {
    auto row = all.begin();
    for (const auto& flat : *arena.root())
      row++->items.assign(flat.items.begin(), flat.items.end());
  };
  const auto by_ferry = [](auto& arena, rows& all) { arena.unpack(all); };
  column.add("pack", "hand", pack_by_hand<Row>);
  column.add("pack", "Ferry", pack(0));
  column.add("pack", "Ferry, 1 thread", pack(1));
  column.add("unpack", "hand", unpack(0, by_hand));
  column.add("unpack", "Ferry", unpack(0, by_ferry));
  column.add("unpack", "Ferry, 1 thread", unpack(1, by_ferry));
}

const registration elements("elements", "250,000 vectors of 1-8 elements", [](group& group) {
  add_ways<Fixed<std::uint32_t>>(group, "plain");
  add_ways<Fixed<Hit>>(group, "padded");
  add_ways<Fixed<Flagged>>(group, "bools");
  add_ways<Growable>(group, "appended");
});

}  // namespace
}  // namespace bench
