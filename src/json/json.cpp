#include <muster/reload.hpp>

#include "snapshot/capture.hpp"
#include "snapshot/files.hpp"
#include "json/reload.hpp"

namespace muster {

using namespace detail;

struct detail::SceneAccess {
  static LoadedScene make(EntityMap map, SceneNames names) {
    LoadedScene scene;
    static_cast<EntityMap&>(scene) = std::move(map);
    scene.names_ = std::move(names);
    for (auto& [name, entity] : scene.names_) {
      entity = scene[entity];
    }
    return scene;
  }

  /// With no text, it reads the file.
  static Result<LoadedScene> load(Host& host, const std::string& label,
                                  const std::filesystem::path& path,
                                  std::optional<std::string_view> text,
                                  const LoadOptions& options) {
    Budget budget(options.max_bytes);
    JsonContents contents;
    std::shared_ptr<SceneSource> source;
    Result<EntityMap> map = load_incoming(host, label, options, budget, [&]() -> Incoming& {
      const bool is_file = !text;
      const Bytes bytes = is_file ? read_file(path, budget, &check_json_file) : Bytes();
      SceneFiles files(path, is_file ? as_text(bytes) : *text, options, budget);
      contents = read_json(files, {&host, options.max_copies}, budget);
      if (is_file && contents.is_scene) {
        source = std::make_shared<SceneSource>(
            SceneSource{files.take_texts(), std::move(contents.outline), options,
                        host.pasts_forgotten, host.levels_ended + (options.fresh ? 1 : 0)});
        source->texts.push_back({path, std::string(as_text(bytes))});
        for (SceneText& read : source->texts) {
          std::error_code ignored; // The path was opened just now.
          read.path = std::filesystem::absolute(read.path, ignored);
        }
      }
      return contents;
    });
    if (!map) {
      return map.error();
    }
    LoadedScene scene = make(std::move(*map), std::move(contents.names));
    for (OutlineEntry& entry : source ? source->outline : std::span<OutlineEntry>()) {
      entry.handle = scene[entry.handle];
    }
    scene.source_ = std::move(source);
    return scene;
  }

  static Result<bool> reload(Host& host, LoadedScene& scene) {
    // A hook may end the scene's own share.
    const std::shared_ptr<const SceneSource> source = scene.source_;
    if (!source) {
      fail(Errc::bad_argument, {"reload_json_file"},
           "only a scene that load_json_file has loaded can be reloaded");
    }
    return guarded(host, path_text(source->texts.back().path) + ": ", [&] {
      if (is_up_to_date(*source)) {
        return false;
      }
      const auto next = std::make_shared<SceneSource>();
      Reloaded reloaded = reload_scene(host, *source);
      *next = std::move(reloaded.source);
      scene = make(std::move(reloaded.map), std::move(reloaded.names));
      scene.source_ = next;
      return true;
    });
  }
};

Entity LoadedScene::named(std::string_view name) const {
  if (const auto found = names_.find(name); found != names_.end()) {
    return found->second;
  }
  const std::string ending = '/' + std::string(name);
  const auto ends_so = [&](const auto& one) { return one.first.ends_with(ending); };
  const auto count = std::ranges::count_if(names_, ends_so);
  if (count != 1) {
    fail(Errc::bad_argument, {.name = "named", .label = name},
         count == 0
             ? "no entity of the scene has this name" + suggest_entity(name, names_)
             : std::to_string(count) + " entities of the scene have this name; give the path");
  }
  return std::ranges::find_if(names_, ends_so)->second;
}

std::string save_json(const World& world) { return save_json_with(world, {}); }

std::string detail::save_json_with(const World& world, const SaveOptions& options) {
  if (options.compression != 0) {
    fail(Errc::bad_argument, {"save_json"}, "JSON is not compressed");
  }
  return write_json(SessionView(world, options, "save_json").image);
}

std::string save_json(const World& world, std::span<const Entity> entities) {
  return write_json(view_entities(host_to_read(world, "save_json"), entities, "save_json"));
}

Result<void> save_json_file(const World& world, const std::filesystem::path& path) {
  return save_json_file_with(world, path, {});
}

Result<void> detail::save_json_file_with(const World& world, const std::filesystem::path& path,
                                         const SaveOptions& options) {
  const std::string text = save_json_with(world, options);
  return try_replace_file(path, std::as_bytes(std::span(text)));
}

Result<LoadedScene> load_json(World& world, std::string_view text, const LoadOptions& options) {
  return SceneAccess::load(host_to_change(world, "load_json"), "load_json: ", {}, text, options);
}

Result<LoadedScene> load_json_file(World& world, const std::filesystem::path& path,
                                   const LoadOptions& options) {
  return SceneAccess::load(host_to_change(world, "load_json_file"), path_text(path) + ": ", path,
                           {}, options);
}

Result<bool> reload_json_file(World& world, LoadedScene& scene) {
  return SceneAccess::reload(host_to_change(world, "reload_json_file"), scene);
}

} // namespace muster
