#pragma once

#include <ferry/ferry.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bench/workloads/bins.h"

// The arrays of a bins_workload, described in other ways. Each form is made from the bins, and its
// `each(form, visit)` calls `visit(span)` on the arrays of that or of its flat type.
namespace bench {

using item = std::uint32_t;

auto items_of(const auto& pointer, std::size_t count) {
  return std::span(address_in(pointer), count);
}

template <class Row>
std::vector<Row> rows_from(std::span<const Bin> bins, auto make) {
  std::vector<Row> rows(bins.size());
  std::ranges::transform(bins, rows.begin(), make);
  return rows;
}

struct Point {
  item* items;
};
FERRY_DESCRIBE(Point, (items, ferry::array(parent.width)));

/// The bins are of one length.
struct Points {
  static Points from(std::span<const Bin> bins) {
    return {bins[0].count, rows_from<Point>(bins, [](Bin bin) { return Point{bin.items}; })};
  }
  static void each(auto& form, auto visit) {
    for (auto& row : form.rows) visit(items_of(row.items, form.width));
  }

  int width;
  std::vector<Point> rows;
};
FERRY_DESCRIBE(Points, width, rows);

struct Jagged {
  static Jagged from(std::span<const Bin> bins) {
    return {rows_from<int>(bins, &Bin::count), rows_from<item*>(bins, &Bin::items)};
  }
  static void each(auto& form, auto visit) {
    for (std::size_t i = 0; i != form.rows.size(); ++i)
      visit(items_of(form.rows[i], form.lengths[i]));
  }

  std::vector<int> lengths;
  std::vector<item*> rows;
};
FERRY_DESCRIBE(Jagged, lengths,
               (rows, ferry::each([&](auto i) { return ferry::array(self.lengths[i]); })));

/// An array of any `Row` that is made from a bin and gives its items.
template <class Row>
struct Rows {
  static Rows from(std::span<const Bin> bins) { return {rows_from<Row>(bins, Row::from)}; }
  static void each(auto& form, auto visit) {
    for (auto& row : form.rows) visit(Row::items_in(row));
  }

  std::vector<Row> rows;
};
FERRY_DESCRIBE_TEMPLATE((class Row), (Rows<Row>), rows);

struct Aligned {
  static Aligned from(Bin bin) { return {bin.items, bin.count}; }
  static auto items_in(auto& row) { return items_of(row.items, row.count); }

  item* items;
  int count;
};
FERRY_DESCRIBE(Aligned, (items, ferry::array(self.count).align(16)), count);

/// A quarter of these are null.
struct Nullable {
  static Nullable from(Bin bin) { return {bin.count % 4 != 0 ? bin.items : nullptr, bin.count}; }
  static auto items_in(auto& row) { return items_of(row.items, row.items ? row.count : 0); }

  item* items;
  int count;
};
FERRY_DESCRIBE(Nullable, (items, ferry::array(self.count).or_null()), count);

struct Bounded {
  static Bounded from(Bin bin) { return {bin.items, bin.items + bin.count}; }
  static auto items_in(auto& row) { return std::span(address_in(row.begin), address_in(row.end)); }

  item* begin;
  item* end;
};
FERRY_DESCRIBE(Bounded, (begin, ferry::array(self.end - self.begin)),
               (end, ferry::into(self.begin)));

/// Half of these have a bin's first item.
struct Maybe {
  static Maybe from(Bin bin) {
    return {bin.count % 2 != 0 ? std::optional(*bin.items) : std::nullopt};
  }
  static auto items_in(auto& row) {
    return std::span(row.value ? &*row.value : nullptr, row.value ? 1 : 0);
  }

  std::optional<item> value;
};
FERRY_DESCRIBE(Maybe, value);

template <class Form>
struct form_workload {
  using element = item;

  form_workload(int count, int least, int most)
      : bins(uniform_lengths(count, least, most), heap::in_order) {}

  static std::uint64_t digest(const auto& form) {
    checksum sum;
    Form::each(form, [&](auto items) { sum.add(items.data(), items.size()); });
    return sum.value();
  }

  void scramble() {
    Form::each(root, [](auto items) { std::ranges::fill(items, 0); });
  }

  std::size_t row_count() const { return root.rows.size(); }
  void each_row(auto visit) { Form::each(root, visit); }

  bins_workload bins;
  Form root = Form::from({bins.root.bins, bins.root.bins + bins.root.size});
  std::size_t bytes = bins.bytes;
  std::uint64_t expected = digest(root);
};

}  // namespace bench
