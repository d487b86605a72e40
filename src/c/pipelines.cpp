#include "c/pipelines.hpp"

#include "systems/session.hpp"

namespace muster::detail::c {

PipelineObject::~PipelineObject() {
  // Once the world has ended, so have its systems, and the host's pipeline may be gone.
  FirstError().attempt([&] {
    if (!own_ && home && !home->world().disposed()) {
      std::ranges::for_each(systems,
                            [&](const std::string& system) { pipeline_->try_remove(system); });
    }
  });
}

} // namespace muster::detail::c

using namespace muster;
using namespace muster::detail;
using namespace muster::detail::c;

muster_status muster_pipeline_new(muster_world* world, const muster_pipeline_options* options,
                                  muster_pipeline** pipeline) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const muster_pipeline_options own = read_struct(options, "muster_pipeline_options");
    PipelineOptions made{.fixed_step = own.fixed_step};
    for (std::size_t at = 0; at < own.stage_count; ++at) {
      made.stages.emplace_back(given_text((&given(own.stages, "stages"))[at], "a stage"));
    }
    give<PipelineObject>(pipeline, in.home, in.world, made);
  });
}

muster_status muster_pipeline_borrow(muster_world* world, muster_cpp_pipeline* host,
                                     muster_pipeline** pipeline) {
  return in_world(__func__, world, [&](const InWorld& in) {
    start_pipelines(host_of(Handles::core(in.world)), {&host, 1}, "muster_pipeline_borrow");
    give<PipelineObject>(pipeline, in.home, *host);
  });
}

muster_status muster_system_add(muster_pipeline* pipeline, const char* name, muster_system_fn call,
                                void* user, const muster_system_options* options) {
  return guard(__func__, [&] {
    const std::shared_ptr<PipelineObject> own = find<PipelineObject>(pipeline);
    const InWorld in(own->home);
    const muster_system_options how = read_struct(options, "muster_system_options");
    call != nullptr ? void() : refuse(MUSTER_BAD_ARGUMENT, "the callback is null");
    const auto anchors = [](const char* system) {
      return system != nullptr ? Anchors(system) : Anchors();
    };
    own->pipeline().add(given_text(name, "name"),
                        [weak = std::weak_ptr(own->home), call, user](World& /*all*/, Time time) {
                          const muster_time now{sizeof(muster_time), time.tick,
                                                static_cast<double>(time.delta), time.elapsed};
                          if (const std::shared_ptr<WorldObject> home = weak.lock()) {
                            call_back(*home, [&] { return call(home->handle(), &now, user); });
                          }
                        },
                        {.stage = std::string(text_or_empty(how.stage)),
                         .order = how.order,
                         .after = anchors(how.after),
                         .before = anchors(how.before),
                         .every = std::max(how.every, 1U)});
    own->systems.emplace(name);
  });
}

muster_status muster_system_remove(muster_pipeline* pipeline, const char* name) {
  return guard(__func__, [&] {
    const std::shared_ptr<PipelineObject> own = find<PipelineObject>(pipeline);
    const InWorld in(own->home);
    own->pipeline().remove(given_text(name, "name"));
    own->systems.erase(name);
  });
}

muster_status muster_pipeline_run(muster_pipeline* pipeline, double delta) {
  return guard(__func__, [&] {
    const std::shared_ptr<PipelineObject> own = find<PipelineObject>(pipeline);
    const InWorld in(own->home);
    own->pipeline().run(static_cast<float>(delta));
  });
}
