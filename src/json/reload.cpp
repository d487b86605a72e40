#include "json/reload.hpp"

#include "base/lists.hpp"
#include "snapshot/files.hpp"
#include "snapshot/migrate.hpp"
#include "snapshot/restore.hpp"
#include "json/instances.hpp"
#include "json/rebinding.hpp"

namespace muster::detail {

namespace {

/// The world's handle for each entry of `after`. `made` gives that of an entry which is new.
std::vector<Entity> carry_handles(const Outline& before, std::span<const Entity> handles,
                                  const Outline& after, auto made) {
  const std::vector<std::uint32_t> matches = match_outlines(before, after);
  std::vector<Entity> carried(after.size());
  for (std::size_t at = 0; at < after.size(); ++at) {
    carried[at] =
        matches[at] != OutlineEntry::none ? handles[matches[at]] : made(after[at], carried);
  }
  return carried;
}

/// Lists the resources that the edit has changed and the world has, and takes those that the old
/// version had out of the new image.
std::vector<std::pair<Patch, void*>> list_resource_patches(Host& host, const Image& before,
                                                           Image& after,
                                                           std::vector<Image::Resource>& taken) {
  std::map<std::pair<const Component*, std::string_view>, const void*> old_values;
  for (const Image::Resource& resource : before.resources) {
    old_values[{resource.image_type->component, resource.name}] =
        resource.value.at(0, *resource.image_type);
  }
  taken = take_out_if(after.resources, [&](const Image::Resource& resource) {
    return old_values.contains({resource.image_type->component, resource.name});
  });

  std::vector<std::pair<Patch, void*>> patches;
  for (const auto& [image_type, name, value] : taken) {
    const ResourceType& type = *TypeAccess::info(image_type->type).resource;
    if (ResourceBody* body = host.resources.find({type.id, name})) {
      patches.emplace_back(Patch{&image_type->type.schema(),
                                 old_values.at({image_type->component, name}),
                                 value.at(0, *image_type), true},
                           type.value_in(*body));
    }
  }
  return patches;
}

void apply_versions(Host& host, JsonContents& old_contents, const SceneVersion& before,
                    JsonContents& contents, const SceneVersion& after, SceneEdits& edits) {
  std::vector<Entity> touched;
  for (const Description& one : after.entities()) {
    edits.change(before.find(one.entity), one) ? touched.push_back(one.entity) : void();
  }
  for (const Description& one : before.entities()) {
    if (after.find(one.entity) == nullptr) {
      edits.destroy(one.entity);
      touched.push_back(one.entity);
    }
  }
  change_instances(host, before, after, touched, edits);
  edits.check();
  std::vector<Image::Resource> kept;
  const auto patches = list_resource_patches(host, old_contents.image, contents.image, kept);
  NewResources resources;
  resources.plan(host, contents.image, true);

  edits.apply();
  for (const auto& [patch, value] : patches) {
    patch.apply(value);
  }
  resources.put(host);
  // If this runs out of memory, the next flush does it.
  FirstError().attempt([&] { host.null_dead_refs(); });
  host.feed.end_call();
}

} // namespace

bool is_up_to_date(const SceneSource& source) {
  return std::ranges::all_of(source.texts, [&](const SceneText& text) {
    std::error_code code;
    Budget budget(source.options.max_bytes);
    return std::filesystem::file_size(text.path, code) == text.bytes.size() &&
           as_text(read_file(text.path, budget, &check_json_file)) == text.bytes;
  });
}

Reloaded reload_scene(Host& host, const SceneSource& source) {
  std::vector<Entity> stored(source.outline.size());
  std::ranges::transform(source.outline, stored.begin(), &OutlineEntry::handle);
  if (source.pasts_forgotten != host.pasts_forgotten) {
    find_handles_again(host, source.outline, source.levels_ended != host.levels_ended, stored);
  }
  std::vector<Entity> own = stored;
  std::ranges::sort(own);

  Budget budget(source.options.max_bytes);
  const std::filesystem::path& path = source.texts.back().path;
  const Bytes bytes = read_file(path, budget, &check_json_file);
  SceneFiles files(path, as_text(bytes), source.options, budget);
  if (const Node* content = files.first().root().find("content")) {
    files.first().refuse(*content, "only a scene can be reloaded, and not a save");
  }
  JsonContents contents = read_json(files, {&host, source.options.max_copies, own}, budget);
  migrate(contents.image, budget);
  admit(host, contents.image, true, budget);

  Budget old_budget(source.options.max_bytes);
  JsonContents old_contents = read_json(SceneFiles(source.texts, old_budget),
                                        {&host, source.options.max_copies, own, true}, old_budget);
  migrate(old_contents.image, old_budget);
  bind(host, old_contents.image);

  SceneEdits edits(host, budget);
  const std::vector<Entity> old_handles = carry_handles(
      source.outline, stored, old_contents.outline, [](const auto&...) { return Entity{}; });
  const std::vector<Entity> handles =
      carry_handles(old_contents.outline, old_handles, contents.outline,
                    [&](const OutlineEntry& entry, std::span<const Entity> carried) {
                      const bool has_a_place =
                          entry.parent == OutlineEntry::none || edits.exists(carried[entry.parent]);
                      return has_a_place ? edits.foresee_handle() : Entity{};
                    });
  const SceneVersion before(old_contents, old_handles);
  const SceneVersion after(contents, handles);

  HandlePairs pairs = after.pairs();
  Reloaded reloaded{{files.take_texts(), contents.outline, source.options, host.pasts_forgotten,
                     host.levels_ended},
                    SnapshotAccess::make_map(contents.image, &pairs),
                    std::move(contents.names)};
  reloaded.source.texts.push_back({path, std::string(as_text(bytes))});
  for (std::size_t at = 0; at < handles.size(); ++at) {
    reloaded.source.outline[at].handle = handles[at];
  }
  apply_versions(host, old_contents, before, contents, after, edits);
  return reloaded;
}

} // namespace muster::detail
