#pragma once

#include "remote/harbour.hpp"

#include <muster/snapshot.hpp>

#include <gtest/gtest.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <future>

namespace harbour {

using Json = nlohmann::json;

inline std::string id(Entity entity) {
  return std::to_string(entity.index()) + 'v' + std::to_string(entity.generation());
}

struct Response {
  [[nodiscard]] Json json() const { return Json::parse(body); }
  /// The status, and the message if there is one.
  [[nodiscard]] std::string outcome() const {
    return std::to_string(status) + (status == 200 ? "" : ' ' + json().value("error", ""));
  }

  int status = 0;
  std::string body;
};

/// A harbour with a server, and a client whose calls poll that server while they wait.
class Served : public testing::Test, public Harbour {
protected:
  explicit Served(const muster::WorldOptions& options = {}) : Harbour(options) {
    serve({.pipelines = {&pipeline}});
  }

  void serve(const muster::remote::ServerOptions& options) {
    server.emplace(world, options);
    const std::string url = server->url();
    port = std::stoi(url.substr(url.rfind(':') + 1));
    authorization = {"Authorization", "Bearer " + url.substr(url.find('=') + 1)};
  }

  [[nodiscard]] std::future<Response>
  begin(const std::function<httplib::Result(httplib::Client&)>& call) const {
    return std::async(std::launch::async, [call, this] {
      httplib::Client client("127.0.0.1", port);
      client.set_read_timeout(60);
      const httplib::Result result = call(client);
      return result ? Response{result->status, result->body} : Response{};
    });
  }
  Response finish(std::future<Response> pending) {
    while (pending.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      server->poll();
      between_polls();
    }
    return pending.get();
  }

  Response get_with(const std::string& path, const httplib::Headers& headers) {
    return finish(begin([&](httplib::Client& client) { return client.Get(path, headers); }));
  }
  Response get(const std::string& route, const httplib::Params& arguments = {}) {
    return finish(begin([&](httplib::Client& client) {
      return client.Get("/api/v1/" + route, arguments, {authorization});
    }));
  }
  Response post_text(const std::string& route, const std::string& body,
                     const char* type = "application/json") {
    return finish(begin([&](httplib::Client& client) {
      return client.Post("/api/v1/" + route, {authorization}, body, type);
    }));
  }
  Response post(const std::string& route, const std::map<std::string, std::string>& arguments) {
    return post_text(route, Json(arguments).dump());
  }

  /// These return the outcome.
  std::string edit(const std::string& action, Entity entity,
                   std::map<std::string, std::string> arguments = {}) {
    arguments.insert({{"action", action}, {"entity", id(entity)}});
    return post("edit", arguments).outcome();
  }
  std::string set(Entity entity, const std::string& type, const std::string& path,
                  const std::string& text) {
    return edit("set", entity, {{"type", "harbour::" + type}, {"path", path}, {"text", text}});
  }
  std::string undo() { return post("edit", {{"action", "undo"}}).outcome(); }
  std::string redo() { return post("edit", {{"action", "redo"}}).outcome(); }

  std::optional<muster::remote::Server> server;
  int port = 0;
  std::pair<std::string, std::string> authorization;
  std::function<void()> between_polls = [] {};
};

inline testing::AssertionResult says(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << text << " lacks " << part;
}

} // namespace harbour
