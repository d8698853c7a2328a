#pragma once

#include <ferry/layout/scope.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <memory>

namespace ferry::detail {

class reader;

/// The scope of rules in an arena whose blocks have no records, and only plain slots. Most rules
/// follow no link, so it makes a `reader` only for the first that does.
class lazy_scope final : public scope {
 public:
  explicit lazy_scope(const side& arena) : scope(flat_geometry), arena_(arena) {}

  const side& arena() const { return arena_; }

  /// What earlier rules have looked up is no longer needed.
  void begin_rule() { is_stale_ = true; }

  position outer(const frame& element) override { return {element.outer, element.via}; }
  spot root(const frame& element) override { return root_without_records(element); }
  spot context() override { return spot_at(this, arena_.context); }
  spot follow(const spot& member, std::int64_t index) override;
  std::uint64_t count(const spot& member) override;
  rule_values whole(const spot& member) override;
  std::uintptr_t target(const spot& member) override;

 private:
  static void destroy(reader* made);
  struct delete_reader {
    void operator()(reader* made) const { destroy(made); }
  };

  reader& links();

  side arena_;
  std::unique_ptr<reader, delete_reader> links_;
  bool is_stale_ = false;
};

}  // namespace ferry::detail
