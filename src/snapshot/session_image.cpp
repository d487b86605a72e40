#include "snapshot/session_image.hpp"

#include "base/lists.hpp"
#include "snapshot/capture.hpp"

#include <charconv>

namespace muster::detail {

namespace {

constexpr std::string_view value_prefix = "muster.Session/";

void add_resource(Image& image, ImageType& image_type, std::string name, const void* value) {
  image.resources.push_back({&image_type, std::move(name)});
  image.resources.back().value.runs.push_back({0, 1, static_cast<const std::byte*>(value)});
}

} // namespace

RuntimeType session_type() { return RuntimeType::of<SavedSession>(); }

bool is_of_session(const Image::Resource& resource) noexcept {
  return resource.image_type->type.name() == session_type().name() ||
         resource.name.starts_with(value_prefix);
}

SessionView::SessionView(const World& world, const SaveOptions& options, const char* call) {
  Host& host = host_to_read(world, call);
  start_pipelines(host, options.pipelines, call);
  image = view_world(host, call);
  if (options.pipelines.empty()) {
    return;
  }
  for (const Image::Resource& resource : image.resources) {
    if (resource.name.starts_with(value_prefix)) {
      fail(Errc::bad_argument, {.name = call, .label = resource.name},
           "a save with pipelines keeps such names of resources for itself");
    }
  }
  session = capture_session(host, options.pipelines, true);
  ImageTypeFinder image_types(host, image, call);
  for (std::size_t at = 0; at < session.values.size(); ++at) {
    const SessionValue& value = session.values[at];
    add_resource(image, *image_types.of(*host.directory.find(*value.key)),
                 std::string(value_prefix) + std::to_string(at), value.value);
  }
  add_resource(image,
               image.image_types.emplace_back(
                   ImageType{TypeAccess::info(session_type()).component, session_type()}),
               "", &session.saved);
}

LoadedSession::LoadedSession(Image& image, Budget& budget) {
  const auto is_session = [](const Image::Resource& resource) {
    return resource.image_type->type == session_type();
  };
  const auto found = std::ranges::find_if(image.resources, is_session);
  if (found == image.resources.end()) {
    return;
  }
  session.emplace().saved =
      *reinterpret_cast<const SavedSession*>(found->value.at(0, *found->image_type));
  values_ = take_out_if(image.resources, &is_of_session);

  budget.spend(session->saved.values, sizeof(SessionValue));
  session->values.resize(session->saved.values);
  for (const Image::Resource& resource : values_) {
    if (!resource.name.starts_with(value_prefix)) {
      continue;
    }
    std::size_t at = SIZE_MAX;
    std::from_chars(&resource.name[value_prefix.size()],
                    resource.name.data() + resource.name.size(), at);
    if (at >= session->values.size()) {
      reject("the session has no place for the resource " + in_quotes(resource.name));
    }
    // A type that the program does not know has no system to read it.
    if (const ImageType& image_type = *resource.image_type; !image_type.unknown) {
      session->values[at] = {image_type.key, image_type.type,
                             TypeAccess::info(image_type.type).event,
                             resource.value.at(0, image_type)};
    }
  }
}

SessionCopy::SessionCopy(Host& host, Pipelines pipelines)
    : session(capture_session(host, pipelines, false)) {
  values_.reserve(session.values.size());
  for (SessionValue& value : session.values) {
    const ValueOps* copy = copy_ops_in(host, *value.key);
    if (copy == nullptr) {
      fail(Errc::not_copyable, {"checkpoint", value.key->name},
           "a pipeline has a resource of this type, which cannot be copied; make it transient");
    }
    value.value = values_
                      .emplace_back(*std::pmr::new_delete_resource(), value.key->value_type(),
                                    Value{copy, const_cast<void*>(value.value)})
                      .get();
  }
}

bool SessionCopy::leaves(const ModuleUnload& unloading) const noexcept {
  return std::ranges::any_of(session.values, [&](const SessionValue& value) {
    return unloading.takes(value.key->module) ||
           (value.events != nullptr && unloading.takes(value.events->module)) ||
           (value.type && detail::leaves(value.type, unloading));
  });
}

} // namespace muster::detail
