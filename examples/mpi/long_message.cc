// An arena of more than 2 GiB goes to another rank, changes there, and comes back. It needs 4.5 GB.

#include <ferry/ferry.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <print>
#include <span>
#include <stdexcept>

#include "examples/mpi/message.h"

namespace examples {
namespace {

using Words = std::span<std::uint64_t>;

// Marks lie all through the array, up to its last word. The rest is zero, which costs the source no
// memory.
constexpr std::size_t stride = std::size_t{1} << 17;
constexpr std::size_t length = (std::size_t{1} << 28) + 8 * stride + 1;

void send_marked() {
  const std::unique_ptr<std::uint64_t[], decltype(&std::free)> words(
      static_cast<std::uint64_t*>(std::calloc(length, sizeof(std::uint64_t))), std::free);
  if (!words) throw std::bad_alloc();
  for (std::size_t i = 0; i < length; i += stride) words[i] = i + 1;
  const auto packed = ferry::pack(Words(words.get(), length));
  send(packed.bytes(), 1);
}

/// Checks that each mark is its index and `from`, and adds one to it.
void advance_marks(const Message& message, std::uint64_t from) {
  auto& words = *ferry::open<Words>(message.bytes()).root();
  if (words.size() != length) throw std::runtime_error("the array has another length");
  for (std::size_t i = 0; i < length; i += stride) {
    if (words[i]++ != i + from) throw std::runtime_error("a mark has changed");
  }
}

int run_rank(int, char**, int rank, int) {
  if (rank == 0) {
    send_marked();
    ferry::detail::release_host_memory();
    const Message reply = receive(1);
    advance_marks(reply, 2);
    std::println("{} bytes made the round trip.", reply.bytes().size());
  } else {
    const Message message = receive(0);
    advance_marks(message, 1);
    send(message.bytes(), 0);
  }
  return 0;
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::run_ranks(argc, argv, examples::run_rank); }
