#include "tools/ferry/inspect_print.h"

#include <ostream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tools/ferry/inspect_scalar.h"

namespace ferry::tool {
namespace {

/// A list may nest a million levels deep, so this keeps its own stack and builds no document.
class printer {
 public:
  printer(const saved_file& file, const inspect_options& options, std::ostream& out)
      : file_(file), options_(options), out_(out) {
    for (const type_entry& type : file.types.types) writers_.push_back(writer_of(type));
  }

  void run(const value& start) {
    begin(start, true);
    while (!open_.empty()) advance();
    out_ << pending_;
  }

 private:
  /// A struct or row that is being written.
  struct level {
    value at;                ///< In a struct, `first_block` is that of the next member.
    std::uint64_t size;      ///< Its members or elements.
    std::uint64_t wrappers;  ///< How many objects around it end when it does.
    std::uint64_t next = 0;
  };

  /// Calls `append(text)`, and pays for what that adds. A stream is slow to take short pieces.
  void write(auto append) {
    const std::size_t before = pending_.size();
    append(pending_);
    file_.budget.spend(pending_.size() - before);
    if (pending_.size() < std::size_t{64} << 10) return;
    out_ << pending_;
    pending_.clear();
  }

  void put(std::string_view piece) {
    write([piece](std::string& text) { text += piece; });
  }

  void put_closers(std::uint64_t count) {
    if (count != 0) put(std::string(count, '}'));
  }

  std::string key_of(const std::string& name) const {
    return options_.json ? name_json(name) + ":" : name + ": ";
  }

  void put_key(const std::string& name) { put(key_of(name)); }

  void put_key(const type_part& member) {
    const auto [known, is_new] = keys_.try_emplace(&member);
    if (is_new) known->second = key_of(file_.types.name_of(member));
    put(known->second);
  }

  void put_comma() { put(options_.json ? "," : ", "); }

  void put_note(const char* key, const std::string& json) {
    put_key(key);
    put(json);
  }

  /// A value that is `chosen` by the member path is written even if it was seen earlier.
  void begin(value at, bool chosen = false) {
    std::uint64_t wrappers = 0;
    bool has_value = true;
    while (has_value && !at.count && file_.types[at.type].is_slot()) {
      file_.budget.spend();
      const auto number = static_cast<std::uint32_t>(at.first_block);
      has_value = !put_instead(number, std::exchange(chosen, false));
      if (!has_value) break;
      wrappers += open_wrapper(number) ? 1 : 0;
      at = contents_of(file_, file_.blocks[number]);
    }
    if (has_value) at = unwrap_array(file_, at);
    if (!has_value || put_whole(at)) {
      put_closers(wrappers);
      return;
    }
    put(at.count ? "[" : "{");
    open_.push_back({at, at.count.value_or(file_.types[at.type].parts.size()), wrappers});
  }

  /// Writes what stands for a block that is not to be shown here. Returns whether it is one.
  bool put_instead(std::uint32_t number, bool chosen) {
    const block& target = file_.blocks[number];
    const bool is_cursor = target.from->type->kind == type_kind::cursor;
    if (target.null) {
      put("null");
    } else if (is_cursor || (target.original != number && !chosen)) {
      put("{");
      put_note(is_cursor ? "$index" : "$ref", is_cursor
                                                  ? std::to_string(target.count)
                                                  : name_json(path_to_original(file_, target)));
      put("}");
    } else {
      return false;
    }
    return true;
  }

  /// Says which type a block has, if there is a choice, and its number, if a $ref will use that.
  bool open_wrapper(std::uint32_t number) {
    const block& target = file_.blocks[number];
    const std::string path = target.shared ? path_to(file_, number) : "";
    const bool has_id = path.starts_with('@');
    const bool has_choice = target.from->type->parts.size() > 1;
    if (!has_id && !has_choice) return false;
    put("{");
    if (has_id) {
      put_note("$id", name_json(path));
      put_comma();
    }
    if (has_choice) {
      put_note("$type", name_json(file_.types.spell(target.type)));
      put_comma();
    }
    put_key("$value");
    return true;
  }

  /// Writes a scalar, text, or what is too deep to show. Returns whether the value is one of those.
  bool put_whole(const value& at) {
    const type_entry& type = file_.types[at.type];
    const auto bytes = file_.arena.subspan(at.offset, at.count.value_or(1) * type.size);
    if (!at.count && !type.has_members()) {
      write([&](std::string& text) { writers_[at.type](bytes, text); });
    } else if (const auto text = as_text(at, bytes)) {
      put(*text);
    } else if (!options_.json && open_.size() >= options_.depth) {
      put(at.count ? "[" + std::to_string(*at.count) + " elements]" : "{...}");
    } else {
      return false;
    }
    return true;
  }

  std::optional<std::string> as_text(const value& at, std::span<const std::byte> bytes) {
    if (!at.count || file_.types[at.type].name != "c8") return {};
    file_.budget.spend(bytes.size());
    std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (options_.json) return text_json(text);

    // A fixed-size buffer ends in zeros, and a long text is abridged like any other array.
    constexpr std::uint64_t bytes_per_element = 20;
    text = text.substr(0, text.find_last_not_of('\0') + 1);
    if (text.size() / bytes_per_element <= options_.limit) return text_json(text);
    const std::uint64_t shown = options_.limit * bytes_per_element;
    return name_json(text.substr(0, shown)) + " ... " + std::to_string(text.size() - shown) +
           " more";
  }

  /// Most of a file is in such rows.
  void put_numbers(const value& row) {
    const scalar_writer write_one = writers_[row.type];
    const std::uint64_t size = file_.types[row.type].size;
    for (std::uint64_t i = 0, count = row.count.value_or(0); i != count; ++i) {
      write([&](std::string& text) {
        if (i != 0) text += ',';
        write_one(file_.arena.subspan(row.offset + i * size, size), text);
      });
    }
  }

  /// Starts a member, an element, or the bracket that closes the innermost level.
  void separate(const level& top, bool is_last) {
    const bool on_one_line =
        options_.json || top.size == 0 || (top.at.count && file_.types[top.at.type].parts.empty());
    if (!on_one_line) {
      put("\n" + std::string(2 * (open_.size() - (is_last ? 1 : 0)), ' '));
    } else if (top.next != 0 && !is_last) {
      put_comma();
    }
  }

  void advance() {
    level& top = open_.back();
    separate(top, top.next == top.size);
    if (top.next == top.size) {
      put(top.at.count ? "]" : "}");
      put_closers(top.wrappers);
      open_.pop_back();
    } else if (!top.at.count) {
      const type_part& part = file_.types[top.at.type].parts[top.next++];
      const value member{part.type, top.at.offset + part.offset, top.at.first_block};
      top.at.first_block += file_.slots_in(part.type);
      put_key(part);
      begin(member);
    } else if (options_.json && file_.types[top.at.type].kind == type_kind::number) {
      put_numbers(top.at);
      top.next = top.size;
    } else if (options_.json || top.next < options_.limit) {
      begin(element_of(file_, top.at, top.next++));
    } else {
      put("... " + std::to_string(top.size - top.next) + " more");
      top.next = top.size;
    }
  }

  const saved_file& file_;
  const inspect_options& options_;
  std::ostream& out_;
  std::string pending_;
  std::vector<level> open_;
  std::vector<scalar_writer> writers_;  ///< By type.
  std::unordered_map<const type_part*, std::string> keys_;
};

}  // namespace

void print(const saved_file& file, std::string_view text, std::ostream& out) {
  file.budget.spend(text.size());
  out << text;
}

void print_value(const saved_file& file, const value& start, const inspect_options& options,
                 std::ostream& out) {
  printer(file, options, out).run(start);
}

}  // namespace ferry::tool
