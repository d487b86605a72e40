#include "inspector/value_editor.hpp"

#include "inspector/labels.hpp"
#include "inspector/widgets.hpp"
#include "schema/schema_builder.hpp"
#include "snapshot/image.hpp"
#include "snapshot/numbers.hpp"
#include "json/numbers.hpp"
#include "json/text.hpp"

#include <cstring>

namespace muster::detail {
namespace {

constexpr ImGuiInputTextFlags on_enter =
    ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll;

bool has_parts(const Schema& schema) noexcept {
  return schema.kind == ValueKind::structure || schema.element != nullptr;
}

void resize_keeping(const Schema& schema, void* value, std::size_t length) {
  const HeldValue old(schema, value);
  schema.internal.sequence->resize(value, length);
  const Elements from = elements_of(schema, old.get());
  const Elements to = elements_of(schema, value);
  for (std::size_t at = 0; at < std::min(from.count, length); ++at) {
    destroy_held(*schema.element, to[at]);
    construct_moved(*schema.element, to[at], from[at]);
  }
}

void assign_typed(Host& world, const Schema& schema, void* value, const std::string& text) {
  if (is_number(schema.kind)) {
    std::uint64_t parsed = 0;
    parse_number(text, schema.kind, &parsed);
    std::memcpy(value, &parsed, schema.size);
  } else if (schema.kind == ValueKind::interned) {
    *static_cast<Interned*>(value) = world.strings.intern(text);
  } else if (schema.kind == ValueKind::string) {
    *static_cast<std::string*>(value) = text;
  } else if (text.size() <= schema.count) {
    set_bounded_text(schema, value, text);
  } else {
    fail_string_too_long(text, schema.count);
  }
}

} // namespace

ValueEditor::Change ValueEditor::draw(const Schema& schema, const void* value) {
  root_ = &schema;
  has_parts(schema) ? draw_inside(schema, value) : draw_part("value", schema, value);
  return std::exchange(change_, {});
}

void ValueEditor::propose(Change change) {
  change_ = [root = root_, path = path_, change = std::move(change)](void* value) {
    const Schema* schema = root;
    for (const std::size_t step : path) {
      value = schema->element != nullptr
                  ? elements_of(*schema, value)[step]
                  : static_cast<std::byte*>(value) + schema->fields[step].offset;
      schema = schema->element != nullptr ? schema->element : schema->fields[step].schema;
    }
    change(value);
  };
}

void ValueEditor::draw_inside(const Schema& schema, const void* value) {
  if (schema.element != nullptr) {
    draw_elements(schema, value);
  }
  for (std::size_t at = 0; at < schema.fields.size(); ++at) {
    const SchemaField& field = schema.fields[at];
    path_.push_back(at);
    draw_part(field.name, *field.schema, static_cast<const std::byte*>(value) + field.offset);
    path_.pop_back();
  }
}

void ValueEditor::draw_elements(const Schema& schema, const void* value) {
  const Elements elements = elements_of(schema, value);
  if (schema.internal.sequence != nullptr && can_copy(*schema.element)) {
    const auto offer = [&](const char* label, bool possible, std::size_t length) {
      ImGui::BeginDisabled(!possible);
      if (ImGui::SmallButton(label)) {
        propose([&schema, length](void* held) { resize_keeping(schema, held, length); });
      }
      ImGui::EndDisabled();
    };
    offer("append", schema.kind == ValueKind::vector || elements.count == 0, elements.count + 1);
    ImGui::SameLine();
    offer("drop last", elements.count != 0, elements.count - 1);
  }
  const auto draw_element = [&](std::size_t at) {
    path_.push_back(at);
    draw_part('[' + std::to_string(at) + ']', *schema.element, elements[at]);
    path_.pop_back();
  };
  // Elements that open differ in height, so only so many are offered.
  const std::size_t shown =
      has_parts(*schema.element) ? std::min<std::size_t>(elements.count, 1000) : 0;
  for (std::size_t at = 0; at < shown; ++at) {
    draw_element(at);
  }
  if (!has_parts(*schema.element)) {
    for_each_visible(elements.count, draw_element);
  } else if (shown < elements.count) {
    show_hint("and " + std::to_string(elements.count - shown) + " more");
  }
}

void ValueEditor::draw_part(std::string_view name, const Schema& schema, const void* value) {
  const IdScope id(name);
  if (has_parts(schema)) {
    const std::string count = schema.element != nullptr
                                  ? " (" + std::to_string(elements_of(schema, value).count) + ')'
                                  : "";
    if (ImGui::TreeNode("part", "%s", (std::string(name) + count).c_str())) {
      draw_inside(schema, value);
      ImGui::TreePop();
    }
    return;
  }
  const float left = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  show_text(name);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + (ImGui::GetFontSize() * 7)));
  schema.kind == ValueKind::entity || schema.kind == ValueKind::ref ? draw_handle(schema, value)
                                                                    : draw_simple(schema, value);
}

void ValueEditor::draw_simple(const Schema& schema, const void* value) {
  if (schema.kind == ValueKind::opaque) {
    show_hint(describe(schema));
  } else if (schema.kind == ValueKind::boolean) {
    if (bool on = *static_cast<const bool*>(value); ImGui::Checkbox("##on", &on)) {
      propose([on](void* held) { *static_cast<bool*>(held) = on; });
    }
  } else if (std::string text = is_number(schema.kind)
                                    ? number_text(schema.kind, value)
                                    : std::string(shown_text(world_, schema, value));
             input_text("", text, on_enter)) {
    propose(
        [&world = world_, &schema, text](void* held) { assign_typed(world, schema, held, text); });
  }
}

void ValueEditor::draw_handle(const Schema& schema, const void* value) {
  const bool is_ref = schema.kind == ValueKind::ref;
  const Entity entity =
      is_ref ? Entity(*static_cast<const Ref*>(value)) : *static_cast<const Entity*>(value);
  if (std::string text = entity ? handle_text(entity) : "";
      input_text("none", text, on_enter, ImGui::GetFontSize() * 3)) {
    propose([is_ref, text](void* held) {
      const std::optional<Entity> target = text.empty() ? Entity{} : parse_handle(text);
      if (!target) {
        reject(in_quotes(text) + " is not a handle such as 3v1");
      }
      is_ref ? void(*static_cast<Ref*>(held) = *target)
             : void(*static_cast<Entity*>(held) = *target);
    });
  }
  ImGui::SameLine();
  ImGui::BeginDisabled(!world_.directory.entities.locate(entity).alive());
  selected_ = ImGui::Button("go") ? entity : selected_;
  ImGui::EndDisabled();
}

void ValueEditor::draw_link(Entity entity) {
  selected_ = choose("-> " + label_of(world_, entity)) ? entity : selected_;
}

} // namespace muster::detail
