#include "gpu/source.hpp"

#include "base/fail.hpp"
#include "schema/schema_builder.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace muster::detail {
namespace {

constexpr const char* preamble = R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { float delta; uint muster_padding; double elapsed; ulong tick; } Time;
#else
typedef struct { float delta; uint muster_padding; ulong muster_elapsed; ulong tick; } Time;
#endif
typedef ulong Entity;
uint random_bits(Entity entity, ulong salt) {
  ulong bits = entity + (salt + 1) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
  return (uint)(bits >> 32);
}
float random_unit(Entity entity, ulong salt) { return (float)(random_bits(entity, salt) >> 8) * 0x1p-24f; }
)";

std::string number(std::size_t value) { return std::to_string(value); }

class SourceWriter {
public:
  explicit SourceWriter(const KernelText& text) : text_(text) {}

  std::string run() {
    const std::vector<std::string> names = parameter_names();
    for (std::size_t at = 0; at < names.size(); ++at) {
      add_parameter(text_.parameters[at], names[at], "muster_argument" + number(at));
    }
    const std::string stride = number(tile_heading + buffers_);
    std::string source = preamble + types_;
    for (const bool masked : {false, true}) {
      source += std::string("__kernel void ") + (masked ? "masked" : "whole") +
                "_tiles(__global const ulong* restrict muster_tiles, uint muster_first" +
                arguments_ + ") {\n" +
                "  __global const ulong* muster_tile = muster_tiles + (muster_first + "
                "get_group_id(1)) * " +
                stride + ";\n" + "  const size_t muster_place = get_global_id(0);\n" +
                (masked ? "  if ((muster_tile[2 + muster_place / 64] >> (muster_place % 64) & 1) "
                          "== 0) return;\n"
                        : "") +
                "  const size_t muster_row = muster_tile[0] + muster_place;\n" + loads_ +
                "#define return goto muster_done\n  " + text_.body +
                "\n#undef return\nmuster_done:;\n" + stores_ + "}\n";
    }
    return source;
  }

private:
  [[noreturn]] void refuse(const std::string& reason) const {
    fail(Errc::bad_argument, {.name = "Kernel", .type = text_.name}, reason);
  }

  // Each is the identifier before a comma or the end, outside any brackets of a type.
  [[nodiscard]] std::vector<std::string> parameter_names() const {
    std::vector<std::string> names;
    std::string word;
    bool ended = false;
    int depth = 0;
    for (const char letter : std::string_view(text_.parameter_list)) {
      depth += (letter == '<' || letter == '(' ? 1 : 0) - (letter == '>' || letter == ')' ? 1 : 0);
      if ((letter == ',' && depth == 1) || (depth == 0 && !text_.parameters.empty())) {
        names.push_back(word.empty() || word == "Time" || word == "Entity"
                            ? "muster_unnamed" + number(names.size())
                            : word);
      }
      if (std::string_view("&*:<>(),").find(letter) != std::string_view::npos) {
        word.clear();
      } else if (letter != ' ') {
        word = (ended ? "" : word) + letter;
      }
      ended = letter == ' ';
    }
    return names;
  }

  // Explicit padding leaves the compiler none to add, so an equal size means equal offsets.
  std::string define_structure(const Schema& schema) {
    std::vector<SchemaField> fields(schema.fields.begin(), schema.fields.end());
    std::erase_if(fields, [](const SchemaField& field) {
      return field.schema->kind == ValueKind::structure && field.schema->fields.empty();
    });
    std::ranges::sort(fields, {}, &SchemaField::offset);
    std::string members;
    std::size_t end = 0;
    const auto pad_to = [&](std::size_t offset) {
      members += offset > end
                     ? " uchar muster_padding" + number(end) + '[' + number(offset - end) + "];"
                     : "";
    };
    for (const SchemaField& field : fields) {
      pad_to(field.offset);
      members += ' ' + type_of(*field.schema) + ' ' + std::string(field.name) + ';';
      end = field.offset + field.schema->size;
    }
    pad_to(schema.size);
    return "struct {" + members + " } ";
  }

  std::string type_of(const Schema& schema) {
    constexpr std::array simple{"uchar", "char",  "short", "int",    "long",  "uchar", "ushort",
                                "uint",  "ulong", "float", "double", "ulong", "ulong", "ulong"};
    if (schema.kind <= ValueKind::interned) {
      return simple[static_cast<std::size_t>(schema.kind)];
    }
    if (schema.kind != ValueKind::structure && schema.kind != ValueKind::array) {
      refuse("a kernel cannot take a field of type " + describe(schema));
    }
    const auto [known, fresh] = names_.try_emplace(&schema, "muster_type" + number(names_.size()));
    const std::string& name = known->second;
    if (fresh) {
      const std::string definition =
          schema.kind == ValueKind::array
              ? type_of(*schema.element) + ' ' + name + '[' + number(schema.count) + ']'
              : define_structure(schema) + name;
      types_ += "typedef " + definition + ";\ntypedef char " + name +
                "_differs_from_its_layout_on_the_host[sizeof(" + name +
                ") == " + number(schema.size) + " ? 1 : -1];\n";
    }
    return name;
  }

  // Part by part, as arrays cannot be assigned, and a bool must stay 0 or 1.
  static std::string copy(const Schema& schema, const std::string& to, const std::string& from) {
    if (schema.kind == ValueKind::array) {
      const std::string index = "muster_i" + number(to.size());
      return "  for (uint " + index + " = 0; " + index + " < " + number(schema.count) + "; ++" +
             index + ") {\n" +
             copy(*schema.element, to + '[' + index + ']', from + '[' + index + ']') + "  }\n";
    }
    std::string text;
    for (const SchemaField& field : schema.fields) {
      const std::string member = '.' + std::string(field.name);
      text += copy(*field.schema, to + member, from + member);
    }
    return schema.kind == ValueKind::structure
               ? text
               : "  " + to + " = " + from +
                     (schema.kind == ValueKind::boolean ? " != 0;\n" : ";\n");
  }

  void add_column(const Schema& schema, const std::string& local, const std::string& start,
                  bool written) {
    const std::string cell = "((__global " + type_of(schema) + "*)(" + start + "))[muster_row]";
    loads_ += copy(schema, local, cell);
    stores_ += written ? copy(schema, cell, local) : "";
  }

  void add_parameter(const KernelParameter& parameter, const std::string& name,
                     const std::string& argument) {
    using Is = KernelParameter::Is;
    if (!takes_buffer(parameter)) {
      const std::string type = parameter.is == Is::time ? "Time" : type_of(*parameter.schema);
      arguments_ += ", " + type + ' ' + argument;
      loads_ += "  " + type + ' ' + name + " = " + argument + ";\n";
      return;
    }
    const Schema& schema = parameter.is == Is::entity ? schema_of<Entity>() : *parameter.schema;
    const std::string start =
        argument + " + muster_tile[" + number(tile_heading + buffers_++) + ']';
    arguments_ += ", __global uchar* restrict " + argument;
    loads_ += "  " + type_of(schema) + ' ' + name + ";\n";
    if (parameter.is == Is::entity || parameter.component->split == nullptr) {
      add_column(schema, name, start, parameter.is == Is::written);
      return;
    }
    for (const SchemaField& field : schema.fields) {
      add_column(*field.schema, name + '.' + std::string(field.name),
                 start + " + muster_tile[1] * " + number(field.offset),
                 parameter.is == Is::written);
    }
  }

  const KernelText& text_;
  std::map<const Schema*, std::string> names_;
  std::size_t buffers_ = 0;
  std::string types_;
  std::string arguments_;
  std::string loads_;
  std::string stores_;
};

} // namespace

std::string opencl_source(const KernelText& text) { return SourceWriter(text).run(); }

} // namespace muster::detail
