#pragma once

#include "picture.hpp"

#include <SDL.h>

#include <memory>

namespace skirmish {

/// An SDL window with an ImGui context.
class Display {
public:
  /// Whether there is a screen, or SDL_VIDEODRIVER asks for a stand-in.
  static bool available();

  Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  /// Returns false if none is waiting. ImGui has seen the event.
  static bool next_event(SDL_Event& event);
  [[nodiscard]] SDL_Point size() const;
  static void begin_frame();
  /// Shows the picture, of that size, under ImGui's windows.
  void end_frame(const Picture& picture, SDL_Point size);

private:
  template <class T> using Owned = std::unique_ptr<T, void (*)(T*)>;

  void load_font();
  void draw_windows();

  Owned<SDL_Window> window_{nullptr, &SDL_DestroyWindow};
  Owned<SDL_Renderer> renderer_{nullptr, &SDL_DestroyRenderer};
  Owned<SDL_Texture> font_{nullptr, &SDL_DestroyTexture};
  Owned<SDL_Texture> field_{nullptr, &SDL_DestroyTexture};
  SDL_Point field_size_{};
};

} // namespace skirmish
