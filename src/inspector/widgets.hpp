#pragma once

#include <imgui.h>

#include <algorithm>
#include <climits>
#include <string>
#include <string_view>

// ImGui reads `%` in a format and `##` in a label, so users' text goes through neither.

namespace muster::detail {

inline void show_text(std::string_view text) {
  ImGui::TextUnformatted(text.empty() ? "" : text.data(),
                         text.empty() ? nullptr : text.data() + text.size());
}

inline void show_hint(std::string_view text) {
  ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyle().Colors[ImGuiCol_TextDisabled]);
  ImGui::PushTextWrapPos();
  show_text(text);
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
}

class IdScope {
public:
  explicit IdScope(std::string_view text) { ImGui::PushID(text.data(), text.data() + text.size()); }
  explicit IdScope(std::size_t number) { ImGui::PushID(static_cast<int>(number)); }
  IdScope(const IdScope&) = delete;
  IdScope& operator=(const IdScope&) = delete;
  ~IdScope() { ImGui::PopID(); }
};

/// A line that can be clicked.
inline bool choose(std::string_view text, bool chosen = false) {
  const float left = ImGui::GetCursorPosX();
  const bool clicked = ImGui::Selectable("##choice", chosen);
  ImGui::SameLine();
  ImGui::SetCursorPosX(left);
  show_text(text);
  return clicked;
}

/// As wide as the room that is left, less `spare`.
inline bool input_text(const char* hint, std::string& text, ImGuiInputTextFlags flags = 0,
                       float spare = 1) {
  const auto grow = [](ImGuiInputTextCallbackData* data) {
    auto& buffer = *static_cast<std::string*>(data->UserData);
    buffer.resize(static_cast<std::size_t>(data->BufTextLen));
    data->Buf = buffer.data();
    return 0;
  };
  const IdScope id(hint);
  ImGui::SetNextItemWidth(-spare);
  return ImGui::InputTextWithHint("##text", hint, text.data(), text.capacity() + 1,
                                  flags | ImGuiInputTextFlags_CallbackResize, grow, &text);
}

/// Calls `draw(row)` for those of `count` rows of one height that can be seen.
template <class Draw> void for_each_visible(std::size_t count, Draw draw) {
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(std::min<std::size_t>(count, INT_MAX - 1)));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      draw(static_cast<std::size_t>(row));
    }
  }
}

} // namespace muster::detail
