#include <ferry/base/short_copy.h>
#include <ferry/pack/output.h>

#include <cstring>

namespace ferry::detail {

/// Stores the whole lines, and keeps the rest.
void output_stream::drain() {
  const std::size_t whole = used_ / line * line;
  if (whole == 0) return;
  stream_bytes(start_ + foreign_, buffer_ + foreign_, whole - foreign_);
  std::memcpy(buffer_, buffer_ + whole, line);
  start_ += whole;
  used_ -= whole;
  foreign_ = 0;
}

void output_stream::move_to(std::byte* to) {
  drain();
  if (used_ != foreign_) copy_bytes(start_ + foreign_, buffer_ + foreign_, used_ - foreign_);
  foreign_ = used_ = reinterpret_cast<std::uintptr_t>(to) % line;
  start_ = to - foreign_;
}

std::byte* output_stream::reserve(std::byte* to, std::size_t size) {
  if (!streaming_) return to;
  if (to != start_ + used_) move_to(to);
  if (used_ >= burst) drain();
  used_ += size;
  return buffer_ + used_ - size;
}

void output_stream::append_large(const copy_order& next) {
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(next.to) % line;
  const std::size_t body = (next.size - head) / line * line;
  const std::size_t tail = next.size - head - body;
  zero_bytes(reserve(next.to - next.before, next.before), next.before);
  copy_bytes(reserve(next.to, head), next.from, head);
  stream_bytes(next.to + head, next.from + head, body);
  copy_bytes(reserve(next.to + head + body, tail), next.from + head + body, tail);
  zero_bytes(reserve(next.to + next.size, next.after), next.after);
}

void output_stream::operator()(std::span<const copy_order> orders) {
  if (!streaming_) return copy_all(orders, false);
  with_short_copy(line, [this, orders]<class Copy>(Copy) FERRY_INLINE_LAMBDA {
    for (const copy_order next : orders) {
      if (next.size > burst) {
        append_large(next);
        continue;
      }
      if (next.to - next.before != start_ + used_) move_to(next.to - next.before);
      if (used_ >= burst) drain();
      std::byte* const at = buffer_ + used_;
      used_ += next.before + next.size + next.after;
      if (next.before != 0) std::memset(at, 0, copy_order::most_zeros);
      Copy::copy(at + next.before, next.from, next.size);
      if (next.after != 0) std::memset(at + next.before + next.size, 0, copy_order::most_zeros);
    }
  });
}

void output_stream::finish() {
  if (!streaming_) return;
  move_to(nullptr);
  finish_streaming();
}

}  // namespace ferry::detail
