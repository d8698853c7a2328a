#include <ferry/base/copy.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/cuda/trace.h>
#include <ferry/cuda/waves.h>
#include <ferry/format/header.h>
#include <ferry/walk/groups.h>

#include <algorithm>
#include <array>
#include <vector>

namespace ferry::detail {
namespace {

/// Enough waves that little time passes before the first is on the link, and none so small that
/// threads cannot share it.
std::uint64_t wave_size(std::uint64_t total, std::uint64_t limit) {
  return std::min({limit, total, std::max(total / 16, streaming_threshold + (1 << 20))});
}

/// The two buffers. Each is made on first use.
class staging_pair {
 public:
  explicit staging_pair(std::size_t size) : size_(size) {}

  /// The buffer of a wave, once its last copy is done.
  pinned_buffer& operator[](std::size_t wave) {
    pinned_buffer& buffer = buffers_[wave % buffers_.size()];
    if (buffer.data() == nullptr) buffer = pinned_buffer(size_);
    buffer.wait();
    return buffer;
  }

 private:
  std::size_t size_;
  std::array<pinned_buffer, 2> buffers_;
};

/// Cuts an upload into windows, between blocks or between elements.
class window_cutter {
 public:
  window_cutter(const plan& from, std::uint64_t size)
      : records_(from.brief_records()),
        regions_(from.regions()),
        size_(size),
        end_(sizeof(header) + from.settings().context.size()) {}

  std::vector<window> cut() && {
    cut_group({end_, regions_.download_begin});
    cut_brief(group::input);
    cut_group({regions_.download_begin, regions_.blocks_end});
    cut_brief(group::in_and_out);
    end_ = regions_.upload_end;
    close(no_records);
    return std::move(windows_);
  }

 private:
  static constexpr wave no_records = {block::none, 0};

  std::uint64_t element_size(std::uint32_t i) const {
    return records_[i].type().size[records_.arena_geometry];
  }
  std::uint64_t end_of(std::uint32_t i) const {
    return records_[i].offset + units_of(records_[i]) * element_size(i);
  }

  /// Within a group, offsets ascend with the records, so a block that fits vouches for those
  /// before.
  void cut_group(byte_range within) {
    constexpr std::uint32_t stride = 256;
    const auto is_in_group = [&](std::uint64_t i) {
      return i < records_.size() && records_[i].state == state::placed &&
             records_[i].offset >= within.begin && records_[i].offset < within.end;
    };
    for (std::uint32_t i = 0; i != records_.size() && end_ < within.end; ++i) {
      if (!is_in_group(i)) continue;
      open_.first = std::min(open_.first, i);
      while (is_in_group(std::uint64_t{i} + stride) && end_of(i + stride) <= begin_ + size_)
        i += stride;
      open_.last = std::max(open_.last, i + 1);
      add({records_[i].offset, end_of(i)}, element_size(i), {i, i + 1});
    }
  }

  /// Leaves and then nodes come last in each group. Rows and nodes cannot be cut.
  void cut_brief(group which) {
    for (const sheet& part : records_.sheets) {
      const sheet_share& share = part.shares[which];
      const layout& target = *part.type->slots[0].site->target;
      if (share.size() != 0)
        add({share.start, share.end}, part.filled != 0 ? target.size[records_.arena_geometry] : 1,
            no_records);
    }
    const node_graph* const nodes = records_.nodes.get();
    if (nodes != nullptr && nodes->place.size() != 0 && which == group_of_structs(nodes->flow))
      add({nodes->place.start, nodes->place.end}, nodes->type->size[records_.arena_geometry],
          no_records);
  }

  /// Adds elements of `unit` bytes, which belong to `records`.
  void add(byte_range elements, std::uint64_t unit, wave records) {
    const auto [start, end] = elements;
    while (end > begin_ + size_ && end_ != end) {
      const std::uint64_t fitting = begin_ + size_ > start ? (begin_ + size_ - start) / unit : 0;
      if (fitting != 0) end_ = std::max(end_, start + fitting * unit);
      if (end_ == begin_) end_ = std::max(begin_, start) + unit;
      close(records);
    }
    end_ = end;
  }

  void close(wave next) {
    if (end_ != begin_)
      windows_.push_back({begin_, end_, {std::min(open_.first, open_.last), open_.last}});
    begin_ = end_;
    open_ = next;
  }

  const table& records_;
  const regions& regions_;
  std::uint64_t size_;
  std::uint64_t begin_ = 0;
  std::uint64_t end_;
  wave open_ = no_records;
  std::vector<window> windows_;
};

}  // namespace

void pack_in_waves(passage& link, const plan& from, std::byte* device, std::size_t wave_bytes) {
  const std::vector<window> windows =
      window_cutter(from, wave_size(from.regions().upload_end, wave_bytes)).cut();
  std::uint64_t largest = 0;
  for (const window& part : windows) largest = std::max(largest, part.end - part.begin);
  staging_pair buffers(largest);
  for (std::size_t i = 0; i != windows.size(); ++i) {
    pinned_buffer& buffer = buffers[i];
    const trace range("wave");
    from.write(windows[i], buffer.data(), reinterpret_cast<std::uintptr_t>(device));
    link.copy_through(buffer, device + windows[i].begin, windows[i].end - windows[i].begin,
                      cudaMemcpyHostToDevice);
  }
}

void send_in_waves(passage& link, std::span<const std::byte> from, std::byte* device,
                   std::size_t wave_bytes, unsigned threads) {
  const std::size_t size = wave_size(from.size(), wave_bytes);
  staging_pair buffers(size);
  for (std::size_t i = 0; i * size < from.size(); ++i) {
    const auto part = from.subspan(i * size, std::min(size, from.size() - i * size));
    pinned_buffer& buffer = buffers[i];
    copy_on_threads(buffer.data(), part, threads);
    link.copy_through(buffer, device + i * size, part.size(), cudaMemcpyHostToDevice);
  }
}

void fetch_in_waves(passage& link, std::span<std::byte> to, std::byte* device,
                    std::size_t wave_bytes, unsigned threads) {
  const std::size_t size = wave_size(to.size(), wave_bytes);
  const std::size_t count = (to.size() + size - 1) / size;
  const auto size_of = [&](std::size_t i) { return std::min(size, to.size() - i * size); };
  staging_pair buffers(size);
  for (std::size_t i = 0; i <= count; ++i) {
    if (i != count)
      link.copy_through(buffers[i], device + i * size, size_of(i), cudaMemcpyDeviceToHost);
    if (i != 0)
      copy_on_threads(&to[(i - 1) * size], buffers[i - 1].bytes().first(size_of(i - 1)), threads);
  }
}

}  // namespace ferry::detail
