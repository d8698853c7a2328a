#pragma once

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "tests/support/bytes.h"

// Checks that slots without records behave exactly as those with records do.

namespace ferry::test {

inline std::vector<std::byte> bytes_of(const detail::plan& from, std::uintptr_t device_address) {
  std::vector<std::byte> bytes(from.regions().upload_end, std::byte{0xee});
  from.write(bytes.data(), device_address);
  return bytes;
}

/// Compares the default plan, which is expected to be brief or not, with one that has every record.
void expect_same_plans(const auto& object, unsigned threads, bool native = false,
                       bool is_brief = true) {
  using detail::block;
  const auto root = detail::root_of<none>(object);
  detail::settings settings{.context = {}, .threads = threads, .native = native};
  root.type->last_sharing = detail::sharing::none;
  const detail::plan brief({&root, 1}, settings);
  settings.demands = {{block::none, 0}};  // Any demand needs every record.
  const detail::plan full({&root, 1}, settings);
  ASSERT_EQ(brief.brief_records().is_brief(), is_brief);
  ASSERT_FALSE(full.brief_records().is_brief());

  EXPECT_EQ(brief.regions().size, full.regions().size);
  EXPECT_EQ(brief.regions().blocks, full.regions().blocks);
  EXPECT_EQ(brief.regions().unfilled, full.regions().unfilled);
  EXPECT_EQ(brief.brief_records().is_shared, full.brief_records().is_shared);
  for (const std::uintptr_t device_address : {0, 0x1000}) {  // The second is streamed.
    EXPECT_TRUE(bytes_of(brief, device_address) == bytes_of(full, device_address));
  }
  const auto are_equal = [](const detail::table& a, const detail::table& b, std::uint32_t i) {
    const auto fields = [i](const detail::table& all) {
      const block& next = all[i];
      return std::tuple(next.walked() ? all.identity_of(next) : next.address, next.count,
                        next.spare, all[all.original(i)].link, next.parent, next.state, next.flags,
                        next.state >= detail::state::pooled ? next.offset << 16 | next.gap : 0);
    };
    return fields(a) == fields(b);
  };
  ASSERT_EQ(brief.records().size(), full.records().size());
  for (std::uint32_t i = 0; i != full.records().size(); ++i)
    ASSERT_TRUE(are_equal(brief.records(), full.records(), i)) << full.records().path(i);
  EXPECT_TRUE(brief.matches({&root, 1}));
  EXPECT_TRUE(full.matches({&root, 1}));
}

/// Calls `test(arena, object)` once for each way of changing one of the arena's bytes.
void with_each_damage(auto make, auto test) {
  const std::size_t size = packed_bytes(make()).size();
  for (std::size_t i = sizeof(detail::header); i != size; ++i) {
    SCOPED_TRACE(i);
    auto object = make();
    auto arena = pack(object);
    arena.bytes()[i] ^= i % 3 == 0 ? std::byte{0x10} : std::byte{0x02};
    test(arena, object);
  }
}

bool is_refused(auto action) try {
  action();
  return false;
} catch (const error&) {
  return true;
}

/// Returns how many of the damaged arenas `open` refuses, as a walk with every record must.
int count_refusals_by_open(auto make) {
  using type = decltype(make());
  const detail::root_type& root = detail::root_type_of<type, void>();
  int refused = 0;
  with_each_damage(make, [&](auto& arena, type&) {
    root.last_sharing = detail::sharing::none;
    const bool is_bad = is_refused([&] { open<type>(arena.bytes()); });
    for (const auto kept : {detail::detail_kept::every_record, detail::detail_kept::no_pools}) {
      detail::table records;
      EXPECT_EQ(is_bad,
                is_refused([&] { detail::verify(arena.bytes(), root, {}, records, kept); }));
    }
    refused += is_bad ? 1 : 0;
  });
  return refused;
}

/// Returns how many read-back refuses. It must bring back all of each, or nothing, and `open` must
/// accept what it does, but for a cursor that read-back `rewinds` to an empty array.
int count_refusals_by_read_back(auto make, bool rewinds = false) {
  using type = decltype(make());
  int refused = 0;
  with_each_damage(make, [&](auto& arena, type& object) {
    type expected = make();
    if (is_refused([&] { arena.unpack(object); })) {
      ++refused;
    } else if (rewinds) {
      detail::read_whole(arena.bytes(), detail::root_of<none>(expected), {});
    } else {
      open<type>(arena.bytes()).unpack(expected);
    }
    EXPECT_TRUE(packed_bytes(object) == packed_bytes(expected));
  });
  return refused;
}

}  // namespace ferry::test
