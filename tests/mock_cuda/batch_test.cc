#include <ferry/cuda.h>

#include <list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tests/mock_cuda/fake_runtime.h"
#include "tests/support/errors.h"

namespace {

using fake_cuda::calls;
using ints = std::vector<int>;
using Batch = fake_cuda::test;

struct Row {
  ints values;
  int sum = 0;
};
FERRY_DESCRIBE(Row, values, sum);

struct Cursors {
  int* first;
  int* second;
};
FERRY_DESCRIBE(Cursors, ((first, second), ferry::one));

struct Limits {
  int capacity;
};
struct Bin {
  ints items;
};
FERRY_DESCRIBE(Bin, (items, ferry::capacity(context.capacity)));

void add_up(ferry::flat<Row>& row) {
  for (const int value : row.values) row.sum += value;
}

TEST_F(Batch, SendsItemsOfDifferentTypesInOneCopyEachWay) {
  Row row{{1, 2, 3}};
  std::string name = "a name that is too long to lie in place";
  double scale = 1.5;
  ints array{7, 8};
  ferry::batch batch;
  const auto row_handle = batch.add(row);
  const auto name_handle = batch.add(name);
  const auto scale_handle = batch.add(scale);
  const auto array_handle = batch.add(std::span(array));
  EXPECT_EQ(batch.size(), 4);

  auto on_gpu = ferry::upload(batch);
  EXPECT_EQ(calls("cudaMemcpy"), 1);
  fake_cuda::launch(nullptr, [&] {
    add_up(*on_gpu[row_handle]);
    (*on_gpu[name_handle])[0] = 'A';
    *on_gpu[scale_handle] *= 2;
    (*on_gpu[array_handle])[1] = 9;
  });
  on_gpu.download();
  EXPECT_EQ(calls("cudaMemcpy"), 2);
  EXPECT_EQ(on_gpu.stats().copies, 2);
  EXPECT_EQ(row.sum, 6);
  EXPECT_TRUE(name.starts_with("A name"));
  EXPECT_EQ(scale, 3);
  EXPECT_EQ(array, (ints{7, 9}));
}

TEST_F(Batch, GivesOneKernelManyScatteredItems) {
  std::list<Row> rows;
  for (int i = 0; i < 3000; ++i) rows.push_back({ints(i % 5, i)});
  char before = 'x';
  ferry::batch batch;
  batch.add(before);
  const auto group = batch.add_each(rows);

  auto on_gpu = ferry::upload_async(batch, stream);
  EXPECT_EQ(calls("cudaStreamSynchronize") + calls("cudaDeviceSynchronize"), 0);
  fake_cuda::launch(stream, [&, items = on_gpu[group]] {
    for (std::size_t i = 0; i < items.size(); ++i) add_up(items[i]);
    EXPECT_EQ(&items[2999], on_gpu[group[2999]]);
  });
  on_gpu.download(stream);
  for (int i = 0; const Row& row : rows) {
    ASSERT_EQ(row.sum, i % 5 * i);
    ++i;
  }
}

TEST_F(Batch, TreatsItemsThatLieSideBySideLikeAnyOthers) {
  std::vector<Row> rows(5000, Row{{1, 2}});
  std::list<Row> scattered(3, Row{{4}});
  std::vector<double> scales(7, 0.5);
  ferry::batch batch;
  const auto numbers = batch.add_each(scales);
  const auto few = batch.add_each(scattered);
  const auto many = batch.add_each(rows);
  EXPECT_EQ(batch.size(), 5010);
  auto on_gpu = ferry::upload(batch);
  EXPECT_EQ(&on_gpu[many][4999], on_gpu[many[4999]]);
  EXPECT_EQ(&on_gpu[few][2], on_gpu[few[2]]);
  for (const auto items : {on_gpu[few], on_gpu[many]}) {
    for (std::size_t i = 0; i != items.size(); ++i) add_up(items[i]);
  }
  on_gpu[numbers][6] = 8;

  on_gpu.download({many[4000], numbers[6]});
  EXPECT_EQ((ints{rows[3999].sum, rows[4000].sum, rows[4001].sum}), (ints{0, 3, 0}));
  EXPECT_EQ(scales[6], 8);
  on_gpu[many][7].values.clear();
  on_gpu.download();
  EXPECT_EQ((ints{rows[0].sum, rows[4999].sum, scattered.back().sum}), (ints{3, 3, 4}));
  EXPECT_TRUE(rows[7].values.empty());
  on_gpu[many][4500].values.push_back(1);
  EXPECT_FERRY_ERROR(on_gpu.download(), "item 4510, Row.values");
}

struct Samples {
  int* values;
};
FERRY_DESCRIBE(Samples, (values, ferry::array(root.count)));

struct Probe {
  int count;
  Samples samples;
};
FERRY_DESCRIBE(Probe, count, samples);

TEST_F(Batch, MakesEachItemTheRootOfItsRules) {
  ints values{1, 2, 3, 4};
  std::vector<Probe> probes{{1, {values.data()}}, {3, {&values[1]}}};
  ferry::batch batch;
  const auto group = batch.add_each(probes);
  const auto arena = ferry::pack(batch);
  EXPECT_EQ(arena[group][1].samples.values[2], 4);
}

TEST_F(Batch, KeepsPointersToItemsThatLieSideBySide) {
  std::vector<Row> rows(100);
  Cursors cursors{&rows[50].sum, nullptr};
  ferry::batch batch;
  const auto group = batch.add_each(rows);
  const auto pointers = batch.add(cursors);
  auto on_gpu = ferry::upload(batch);
  EXPECT_EQ(on_gpu[pointers]->first.get(), &on_gpu[group][50].sum);
  on_gpu[group][49].sum = on_gpu[group][50].sum = 9;
  on_gpu.download({group[50]});
  EXPECT_EQ((ints{rows[49].sum, rows[50].sum}), (ints{0, 9}));
}

TEST_F(Batch, MixesLargeItemsWithSmallOnes) {
  std::vector<Row> large(20'000, Row{{1, 2}});
  std::vector<Row> small(3, Row{{5}});
  ferry::batch batch;
  const auto whole = batch.add(large);
  const auto group = batch.add_each(small);
  auto on_gpu = ferry::upload(batch);
  for (auto& row : *on_gpu[whole]) add_up(row);
  add_up(on_gpu[group][2]);
  on_gpu.download({group});
  EXPECT_EQ(small[2].sum, 5);
  EXPECT_EQ(large.back().sum, 0);
  on_gpu.download();
  EXPECT_EQ(large.back().sum, 3);
}

TEST_F(Batch, KeepsIdentityAcrossItems) {
  std::vector<Row> rows{{{1, 2}}, {{3, 4}}};
  Cursors cursors{&rows[0].values[1], &rows[1].sum};
  auto shared = std::make_shared<int>(5);
  auto also_shared = shared;
  ferry::batch batch;
  const auto element = batch.add(rows[1]);
  const auto pointers = batch.add(cursors);
  const auto whole = batch.add(rows);
  const auto again = batch.add(rows);
  const auto owner = batch.add(shared);
  const auto other_owner = batch.add(also_shared);

  auto on_gpu = ferry::upload(batch);
  auto& flat_rows = *on_gpu[whole];
  EXPECT_EQ(on_gpu[again], &flat_rows);
  EXPECT_EQ(on_gpu[element], &flat_rows[1]);
  EXPECT_EQ(on_gpu[pointers]->first.get(), &flat_rows[0].values[1]);
  EXPECT_EQ(on_gpu[owner]->get(), on_gpu[other_owner]->get());

  *on_gpu[pointers]->second = 42;
  on_gpu[pointers]->first = flat_rows[1].values.data();
  on_gpu.download();
  EXPECT_EQ(rows[1].sum, 42);
  EXPECT_EQ(cursors.first, rows[1].values.data());
  EXPECT_EQ(shared.use_count(), 2);
}

struct Chain {
  std::unique_ptr<Chain> next;
};
FERRY_DESCRIBE(Chain, next);

struct Holder {
  int before = 0;
  Row row;
};
FERRY_DESCRIBE(Holder, before, row);

TEST_F(Batch, KeepsIdentityOfItemsThatLieInOthers) {
  Row row{{1}};
  Holder holder;
  Chain chain{std::make_unique<Chain>()};
  const auto arena_of = [](auto& outer, auto& inner, auto find_inner) {
    ferry::batch batch;
    const auto outer_handle = batch.add(outer);
    const auto inner_handle = batch.add(inner);
    const auto arena = ferry::pack(batch);
    return find_inner(*arena[outer_handle]) == arena[inner_handle];
  };
  EXPECT_TRUE(arena_of(row, row, [](auto& flat) { return &flat; }));
  EXPECT_TRUE(arena_of(row.sum, row.sum, [](auto& flat) { return &flat; }));
  EXPECT_TRUE(arena_of(row, row.values, [](auto& flat) { return &flat.values; }));
  EXPECT_TRUE(arena_of(row, row.values[0], [](auto& flat) { return flat.values.data(); }));
  EXPECT_TRUE(arena_of(holder, holder.row, [](auto& flat) { return &flat.row; }));
  EXPECT_TRUE(arena_of(chain, *chain.next, [](auto& flat) { return flat.next.get(); }));
}

TEST_F(Batch, LeavesConstItemsOutOfTheDownload) {
  const Row input{ints(10'000, 1)};
  int total = 0;
  ferry::batch batch;
  const auto in = batch.add(input);
  const auto out = batch.add(total);
  auto on_gpu = ferry::upload(batch, stream);
  static_assert(std::is_same_v<decltype(on_gpu[in]), const ferry::flat<Row>*>);
  *on_gpu[out] = static_cast<int>(on_gpu[in]->values.size());
  on_gpu.download();
  EXPECT_EQ(total, 10'000);
  EXPECT_LT(fake_cuda::bytes_down(), 32);
}

TEST_F(Batch, ReadsBackOnlyTheChosenItems) {
  std::vector<Row> rows{{{1}}, {{2}}, {{3}}};
  Row single{{4}};
  ferry::batch batch;
  const auto group = batch.add_each(rows);
  const auto last = batch.add(single);
  auto on_gpu = ferry::upload(batch);
  for (const auto item : {group[0], group[1], group[2], last}) {
    add_up(*on_gpu[item]);
    on_gpu[item]->values.clear();
  }
  const auto sums = [&] { return ints{rows[0].sum, rows[1].sum, rows[2].sum, single.sum}; };

  on_gpu.download({});
  EXPECT_EQ(sums(), (ints{0, 0, 0, 0}));
  on_gpu.download({group[1], last}, stream);
  EXPECT_EQ(sums(), (ints{0, 2, 0, 4}));
  EXPECT_EQ(rows[0].values, ints{1});
  EXPECT_EQ(rows[1].values, ints{});
  single.sum = -1;
  on_gpu.download({group});
  EXPECT_EQ(sums(), (ints{1, 2, 3, -1}));
}

TEST_F(Batch, ReadsBackChangedLinksOneItemAtATime) {
  int values[] = {1, 2, 3, 4};
  std::vector<Cursors> items{{&values[0], &values[1]}, {&values[2], &values[3]}};
  ferry::batch batch;
  const auto group = batch.add_each(items);
  auto on_gpu = ferry::upload(batch);
  for (const auto item : {group[0], group[1]}) swap(on_gpu[item]->first, on_gpu[item]->second);

  on_gpu.download({group[0]});
  EXPECT_EQ(items[1].first, &values[2]);
  on_gpu.download({group[1]});
  on_gpu.download();
  EXPECT_EQ(items[0].first, &values[1]);
  EXPECT_EQ(items[1].first, &values[3]);
  EXPECT_EQ(ints(values, values + 4), (ints{1, 2, 3, 4}));
}

TEST_F(Batch, ReadsBackAnItemWithTheOneThatHoldsIt) {
  int values[] = {1, 2};
  std::vector<Cursors> holder{{&values[0], &values[1]}};
  ferry::batch batch;
  const auto inner = batch.add(holder[0]);
  const auto outer = batch.add(holder);
  auto on_gpu = ferry::upload(batch);
  swap(on_gpu[inner]->first, on_gpu[inner]->second);
  for (const ferry::any_handle item : std::vector<ferry::any_handle>{outer, inner, outer}) {
    on_gpu.download({item});
    EXPECT_EQ(holder[0].first, &values[1]);
    EXPECT_EQ(ints(values, values + 2), (ints{1, 2}));
  }
}

TEST_F(Batch, TakesAContextAndASpareRegion) {
  Bin bin;
  Row row;
  ferry::basic_batch batch(ferry::options{.context = Limits{2}, .spare = 64});
  const auto bins = batch.add_each(std::span(&bin, 1));
  const auto grown = batch.add(row);
  auto on_gpu = ferry::upload(batch);
  EXPECT_TRUE(on_gpu[bins][0].items.push_back(7));
  EXPECT_TRUE(on_gpu.spare().assign(on_gpu[grown]->values, 3));
  on_gpu.download();
  EXPECT_EQ(bin.items, ints{7});
  EXPECT_EQ(row.values, ints(3));
}

TEST_F(Batch, NamesTheItemAtFaultAndChangesNone) {
  std::vector<Row> rows{{{1}}, {{2}}};
  ferry::batch batch;
  const auto group = batch.add_each(rows);
  auto on_gpu = ferry::upload(batch);
  on_gpu[group[0]]->sum = 1;
  on_gpu[group[1]]->values.push_back(3);
  EXPECT_FERRY_ERROR(on_gpu.download(), "item 1, Row.values");
  EXPECT_EQ(rows[0].sum, 0);
}

TEST_F(Batch, RefusesHandlesThatAreNotItsOwn) {
  std::vector<Row> rows(2);
  ferry::batch batch;
  ferry::batch other;
  const auto group = batch.add_each(rows);
  const auto foreign = other.add(rows[0]);
  auto on_gpu = ferry::upload(batch);
  const auto late = batch.add(rows[0]);
  batch.clear();
  const auto after_clear = batch.add(rows[0]);

  for (const auto wrong : {foreign, after_clear, group[2], ferry::handle<Row>{}}) {
    EXPECT_FERRY_ERROR(on_gpu[wrong], "names none of its items");
    EXPECT_THROW(on_gpu.download({wrong}), ferry::error);
  }
  EXPECT_FERRY_ERROR(on_gpu[late], "item 2: it was added after");
  EXPECT_NE(on_gpu[group[1]], nullptr);
}

TEST_F(Batch, ArenaOutlivesItsBatchAndMoves) {
  ints values{1};
  ferry::handle<std::span<int>> view;
  auto first = [&] {
    ferry::batch batch;
    view = batch.add(std::span(values));
    const ferry::batch moved = std::move(batch);
    return ferry::upload(moved);
  }();
  auto second = std::move(first);
  (*second[view])[0] = 2;
  second.download();
  EXPECT_EQ(values, ints{2});
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the test
  EXPECT_FERRY_ERROR(first.download(), "moved away");
}

TEST_F(Batch, MayBeEmpty) {
  ferry::batch batch;
  ferry::upload(batch).download();
  ferry::upload(batch).download({});
  const auto none = batch.add_each(std::span<Row>());
  auto on_gpu = ferry::upload(batch);
  EXPECT_EQ(on_gpu[none].size(), 0);
  on_gpu.download({none});
}

TEST_F(Batch, AllocatesNothingOnceWarm) {
  std::vector<Row> rows(32, Row{ints(30)});
  ferry::batch batch;
  batch.add_each(rows);
  ferry::upload(batch).download();
  fake_cuda::clear_counts();
  ferry::upload(batch).download();
  EXPECT_EQ(calls("cudaMalloc") + calls("cudaHostRegister") + calls("cudaFree"), 0);
}

TEST_F(Batch, PacksOnTheHostWithoutCuda) {
  std::vector<Row> rows{{{1, 2}}, {{3}}};
  ferry::batch batch;
  const auto group = batch.add_each(rows);
  const auto arena = ferry::pack(batch);
  add_up(arena[group][0]);
  add_up(arena[group][1]);
  arena.unpack({group[1]});
  EXPECT_EQ(rows[0].sum, 0);
  EXPECT_EQ(rows[1].sum, 3);
  arena.unpack();
  EXPECT_EQ(rows[0].sum, 3);
  EXPECT_EQ(calls("cuda"), 0);
}

}  // namespace
