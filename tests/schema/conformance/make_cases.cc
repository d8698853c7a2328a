// make_cases OUT_DIR INCLUDE_DIR INCLUDE_DIR (SCHEMA.fbs | BUFFER | --upstream)...
//
// Writes the readers and the samples that the conformance tests compile. A buffer is a sample of
// the schema before it. Each table also gets made-up samples, one bare and one with every field.

#include <flatbuffers/util.h>

#include <deque>
#include <fstream>
#include <stdexcept>

#include "tests/schema/conformance/random_json.h"
#include "tests/schema/conformance/readers_writer.h"
#include "tools/ferry/header_writer.h"

namespace conformance {
namespace {

using ferry::tool::schema_file;
using ferry::tool::string_literal;

class case_writer {
 public:
  bool upstream = false;

  void add_schema(const std::string& path, const std::vector<std::string>& include_dirs) {
    schema_file& schema = schemas_.emplace_back(path, include_dirs);
    fb::Parser& parser = schema.parser();
    fb::StructDef* root = parser.root_struct_def_;
    for (fb::StructDef* def : parser.structs_.vec) {
      readers_.number(*def);
      if (def->fixed || def->generated) continue;
      parser.root_struct_def_ = def;
      for (const int depth : {0, 2}) {
        const std::string json = json_.object(*def, depth);
        if (!parser.ParseJson(json.c_str())) throw std::runtime_error(json + parser.error_);
        add_sample(cat(def->name, " to depth ", depth), *def,
                   {reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()),
                    parser.builder_.GetSize()});
      }
    }
    parser.root_struct_def_ = root;
  }

  void add_buffer(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    add_sample(fb::StripPath(path), *schemas_.back().parser().root_struct_def_, cat(file.rdbuf()));
  }

  void write(const std::string& dir) const {
    std::ofstream(dir + "/flatc_types.h")
        << types("flatc", ferry::tool::flatc_suffix, "flatbuffers::String");
    std::ofstream(dir + "/ferry_types.h")
        << types("ferry", ferry::tool::wire_suffix, "ferry::wire_string");

    std::ofstream readers(dir + "/readers.h");
    readers
        << "#pragma once\n#include \"tests/schema/conformance/trace.h\"\nnamespace conformance {\n"
        << readers_.declarations.str() << readers_.definitions.str() << "template <class Types>\n"
        << "FERRY_HD void read_root(int type, const void* root, trace& out) {\n"
        << for_root("read_@<Types>(static_cast<const typename Types::t@*>(root), out)")
        << "template <class Types>\nconst auto& root_layout(int type) {\n"
        << for_root("Types::template layout<typename Types::t@>()") << "}\n";

    std::ofstream samples(dir + "/samples.h");
    samples << "#pragma once\nnamespace conformance {\ninline constexpr sample samples[] = {\n"
            << samples_.str() << "};\ninline constexpr const char* field_names[] = {\n";
    for (const auto& name : readers_.field_names) samples << string_literal(name) << ",\n";
    samples << "};\n}\n";
  }

 private:
  void add_sample(const std::string& name, const fb::StructDef& root, std::string_view bytes) {
    samples_ << "{" << string_literal(schemas_.back().path().filename().string() + ": " + name)
             << ", " << std::boolalpha << upstream << ", " << readers_.number(root) << ", {"
             << string_literal(bytes) << ", " << bytes.size() << "}},\n";
  }

  /// The rest of a function that returns `call`, with the table's number in place of each @.
  std::string for_root(std::string_view call) const {
    std::string text = "  switch (type) {\n";
    for (std::size_t n = 0; n < readers_.types.size(); ++n) {
      if (readers_.types[n]->fixed) continue;
      text += cat("    case ", n, ": return ");
      for (const char c : call) text += c == '@' ? cat(n) : cat(c);
      text += ";\n";
    }
    return text + "  }\n  __builtin_unreachable();\n}\n";
  }

  std::string types(const std::string& side, const char* suffix, const char* string) const {
    const auto home = side == "ferry" ? ferry::tool::wire_namespace : ferry::tool::flatc_namespace;
    std::string text = "#pragma once\n";
    for (const auto* def : readers_.types) {
      // flatc's headers of schemas that include each other do not compile without these.
      if (side == "ferry") break;
      const std::string scope = home(*def).empty() ? "extern \"C++\"" : "namespace " + home(*def);
      text += cat(scope, " { struct ", def->name, "; }\n");
    }
    for (const auto& schema : schemas_) {
      text += cat("#include \"", ferry::tool::header_name(schema.path(), suffix), "\"\n");
    }
    text += cat("struct ", side, "_types {\n  using string = ", string, ";\n");
    if (side == "ferry") {
      text += "  template <class T>\n";
      text += "  static const auto& layout() { return ferry::detail::layout_of<T>(); }\n";
    }
    for (std::size_t n = 0; n < readers_.types.size(); ++n) {
      const fb::StructDef& def = *readers_.types[n];
      text += cat("  using t", n, " = ", home(def), "::", def.name, ";\n");
    }
    return text + "};\n";
  }

  std::deque<schema_file> schemas_;
  readers_writer readers_;
  random_json json_;
  std::ostringstream samples_;
};

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  conformance::case_writer cases;
  for (std::size_t i = 3; i < args.size(); ++i) {
    if (args[i] == "--upstream") {
      cases.upstream = true;
    } else if (args[i].ends_with(".fbs")) {
      cases.add_schema(args[i], {args[1], args[2]});
    } else {
      cases.add_buffer(args[i]);
    }
  }
  cases.write(args.at(0));
}
