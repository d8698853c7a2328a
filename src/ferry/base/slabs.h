#pragma once

#include <ferry/base/memory.h>
#include <ferry/base/slab_cutter.h>

#include <forward_list>
#include <mutex>

namespace ferry::detail {

/// Memory that is freed all at once. The cutters of many threads may share it.
class slabs {
 public:
  void clear() { all_.clear(); }

 private:
  friend class slab_cutter;

  std::mutex mutex_;
  std::forward_list<host_memory> all_;
};

}  // namespace ferry::detail
