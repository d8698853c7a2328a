#pragma once

#include <flatbuffers/idl.h>

#include <string>

#include "tools/ferry/header_writer.h"
#include "tools/ferry/schema_file.h"

namespace ferry::tool {

/// The text of `SCHEMA_ferry.h`: accessors that read and change a FlatBuffer in place.
std::string wire_header(const schema_file& schema);

// Its parts, one file each. `out` is already in the definition's namespace.

void write_enum(header_writer& out, const flatbuffers::EnumDef& def);
void write_struct(header_writer& out, const flatbuffers::StructDef& def);
void write_table(header_writer& out, const flatbuffers::StructDef& def);

/// The members of a table or struct that `LookupByKey` calls, if it has a key field.
void write_key(header_writer& out, const flatbuffers::StructDef& def);

/// What the verifier reads.
void write_layouts(header_writer& out, const schema_file& schema);

/// An enumerator's name: `Color_Red`.
std::string enumerator_name(const flatbuffers::EnumDef& def, const std::string& value);

}  // namespace ferry::tool
