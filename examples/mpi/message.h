// Sends bytes of any length between MPI ranks, into memory that is aligned for any arena.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace examples {

/// Bytes that arrived from another rank.
class Message {
 public:
  explicit Message(std::size_t size);

  std::span<std::byte> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_;
};

void send(std::span<const std::byte> bytes, int to_rank);
Message receive(int from_rank);

/// The `main` of an MPI program. An exception in any rank is printed, and ends them all.
int run_ranks(int argc, char** argv, int (*body)(int argc, char** argv, int rank, int ranks));

}  // namespace examples
