#include "tools/ferry/cpp_text.h"

#include <flatbuffers/util.h>

#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <ranges>

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

constexpr std::string_view flatc_keywords =
    " alignas alignof and and_eq asm atomic_cancel atomic_commit atomic_noexcept auto bitand bitor"
    " bool break case catch char char16_t char32_t class co_await co_return co_yield compl concept"
    " const const_cast constexpr continue decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if import inline int long module mutable"
    " namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct"
    " switch synchronized template this thread_local throw true try typedef typeid typename union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq ";

constexpr std::string_view other_keywords_and_macros =
    " char8_t consteval constinit typeof assert errno offsetof linux unix EOF INFINITY NAN NULL ";

bool listed(std::string_view list, const std::string& name) {
  return list.contains(" " + name + " ");
}

template <class Float>
std::string float_literal(const std::string& constant, const char* type, const char* suffix) {
  Float value = 0;
  fb::StringToNumber(constant.c_str(), &value);
  if (std::isnan(value)) return cat("::ferry::detail::wire_nan<", type, ">");
  if (std::isinf(value)) {
    return cat(value < 0 ? "-" : "", "::ferry::detail::wire_infinity<", type, ">");
  }
  const std::string text = std::format("{}", value);
  return cat(text, text.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

/// Control characters, line separators, and the marks that reorder text on screen.
bool disturbs_a_line(int code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x61C || code == 0x200E ||
         code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string flatc_name(const std::string& name) {
  return listed(flatc_keywords, name) ? name + "_" : name;
}

std::string wire_name(const std::string& name) {
  return listed(other_keywords_and_macros, name) ? name + "_" : flatc_name(name);
}

std::string wire_name(const fb::Definition& type) {
  return listed(" std wire wire_table ", type.name) ? type.name + "_" : wire_name(type.name);
}

std::string flatc_namespace(const fb::Definition& def) {
  auto parts = def.defined_namespace->components;
  for (auto& part : parts) part = wire_name(part);
  return join(parts, "::");
}

std::string wire_namespace(const fb::Definition& def) {
  const std::string outer = flatc_namespace(def);
  return outer.empty() ? "wire" : outer + "::wire";
}

std::string scalar_type(fb::BaseType type) {
  if (fb::IsBool(type)) return "bool";
  return cat(fb::IsFloat(type) ? "" : "std::", fb::StringOf(type));
}

std::string scalar_literal(fb::BaseType type, const std::string& constant) {
  if (type == fb::BASE_TYPE_FLOAT) return float_literal<float>(constant, "float", "F");
  if (type == fb::BASE_TYPE_DOUBLE) return float_literal<double>(constant, "double", "");
  if (type == fb::BASE_TYPE_ULONG) {
    std::uint64_t value = 0;
    fb::StringToNumber(constant.c_str(), &value);
    return cat(value, "U");
  }
  std::int64_t value = 0;
  fb::StringToNumber(constant.c_str(), &value);
  if (fb::IsBool(type)) return value != 0 ? "true" : "false";
  return value == std::numeric_limits<std::int64_t>::min() ? "INT64_MIN" : cat(value);
}

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    const int code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') {
      text += {'\\', c};
    } else if (code >= 0x20 && code < 0x7F) {
      text += c;
    } else {
      // Octal, because a hexadecimal escape would swallow the digits that follow it.
      text += std::format("\\{:03o}", code);
    }
  }
  return text + "\"";
}

std::string comment_text(const std::string& bytes) {
  std::string text;
  for (const char* at = bytes.c_str(); *at != '\0';) {
    const char* start = at;
    const int code = fb::FromUTF8(&at);
    if (code < 0) {
      text += "\uFFFD";
      at = start + 1;
    } else if (disturbs_a_line(code)) {
      text += ' ';
    } else {
      text.append(start, at);
    }
  }
  text.erase(text.find_last_not_of(' ') + 1);
  // A final backslash, or its trigraph, would make the next line part of the comment.
  return text.ends_with('\\') || text.ends_with("?\?/") ? text + " //" : text;
}

}  // namespace ferry::tool
